// Each shape's winner and baseline, under the limits that the device's peak rates set.

const MARGIN = { left: 52, right: 16, top: 16, bottom: 44 };
const NEAR_PIXELS = 30;

function rooflineAxes(x, y, xs, ys, width, height) {
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const tick = (value) => (value >= 1 ? countText(value) : String(value));
  const middle = (MARGIN.top + bottom) / 2;

  return [
    logTicks(xs.least, xs.most, width).map((value) => [
      svg("path", { class: "grid", d: `M${x(value)} ${MARGIN.top}V${bottom}` }),
      svg("text", { x: x(value), y: bottom + 16, "text-anchor": "middle" }, tick(value)),
    ]),
    logTicks(ys.least, ys.most, 1.5 * height).map((value) => [
      svg("path", { class: "grid", d: `M${MARGIN.left} ${y(value)}H${right}` }),
      svg("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }, tick(value)),
    ]),
    svg(
      "text",
      { x: (MARGIN.left + right) / 2, y: height - 6, "text-anchor": "middle" },
      "FLOP per byte",
    ),
    svg(
      "text",
      { transform: `translate(12 ${middle}) rotate(-90)`, "text-anchor": "middle" },
      "TFLOP/s",
    ),
  ];
}

// Rates are in units of 10^12 a second.
function roofs(x, y, xs, peaks, bandwidth) {
  const [left, foot] = [x(xs.least), y(bandwidth * xs.least)];
  const angle = (Math.atan2(y(10) - y(1), x(10) - x(1)) * 180) / Math.PI;
  const middle = Math.sqrt((xs.least * mostOf(peaks)) / bandwidth);
  const transform = `translate(${x(middle)} ${y(bandwidth * middle)}) rotate(${angle}) translate(0 -10)`;

  return [
    peaks.map((peak) => [
      svg("path", {
        class: "roof",
        d: `M${left} ${foot}L${x(peak / bandwidth)} ${y(peak)}H${x(xs.most)}`,
      }),
      svg(
        "text",
        { class: "strong", x: x(xs.most), y: y(peak) - 7, "text-anchor": "end" },
        `${digitsText(peak)} TFLOP/s`,
      ),
    ]),
    svg(
      "text",
      { class: "strong", transform, "text-anchor": "middle" },
      `${digitsText(1000 * bandwidth)} GB/s`,
    ),
  ];
}

function describePoint({ ranking, intensity }) {
  const { best, baseline } = ranking;
  return [
    shapeLink(ranking),
    ": ",
    html("b", {}, `${digitsText(best.tflops)} TFLOP/s`),
    ` at ${digitsText(intensity)} FLOP per byte, ${shareText(best.peak_share)} of the roof`,
    baseline && `, ${gainText(ranking.gain)} the speed of ${baselineTitle([ranking])}`,
  ];
}

function roofline(model, rankings) {
  const width = byId("main").clientWidth - 2;
  const height = clamp(0.6 * width, 320, 480);
  const bandwidth = model.peak_bytes / 1e12;
  const peaks = [...new Set(rankings.map((ranking) => ranking.peak_flops / 1e12))];
  const points = rankings
    .map((ranking) => ({
      ranking,
      intensity: limitOf(ranking).intensity,
      rate: ranking.best.tflops,
    }))
    .sort((a, b) => a.intensity - b.intensity);
  const others = points
    .filter((each) => each.ranking.gain)
    .map((each) => ({ ...each, rate: each.rate / each.ranking.gain }));
  const across = [
    ...points.map((point) => point.intensity),
    ...peaks.map((peak) => peak / bandwidth),
  ];
  const xs = { least: leastOf(across) / 2, most: mostOf(across) * 3 };
  const rates = [...points, ...others]
    .map((point) => point.rate)
    .concat(peaks, bandwidth * xs.least);
  const ys = { least: leastOf(rates) / 1.4, most: mostOf(rates) * 1.8 };
  const x = logScale(xs.least, xs.most, MARGIN.left, width - MARGIN.right);
  const y = logScale(ys.least, ys.most, height - MARGIN.bottom, MARGIN.top);
  const widest = mostOf(rankings.map((ranking) => ranking.weighted.share ?? 0)) || 1;
  const [smallest, growth] = points.length > 100 ? [2, 4] : [3.5, 6];
  const radius = ({ ranking }) =>
    smallest + growth * Math.sqrt((ranking.weighted.share ?? 0) / widest);
  const dot = (point) =>
    svg("circle", {
      class: `point ${point.ranking.standing ?? ""}`,
      cx: x(point.intensity),
      cy: y(point.rate),
      r: radius(point),
    });
  const dash = (point) =>
    svg("path", {
      class: "rival",
      d: `M${x(point.intensity) - smallest - 2} ${y(point.rate)}h${2 * smallest + 4}`,
    });
  const chart = svg(
    "svg",
    { id: `roofline-${model.number}`, class: "chart", width, height },
    [rooflineAxes(x, y, xs, ys, width, height), roofs(x, y, xs, peaks, bandwidth)],
    [points.map(dot), others.map(dash)],
  );

  const readout = explore(chart, `Roofline of ${model.title}`, {
    count: points.length,
    boxOf: (mark) => {
      const [point, half] = [points[mark], radius(points[mark]) + 3];
      return {
        x: x(point.intensity) - half,
        y: y(point.rate) - half,
        width: 2 * half,
        height: 2 * half,
      };
    },
    nearest: (left, top) => {
      const distances = points.map((each) =>
        Math.hypot(x(each.intensity) - left, y(each.rate) - top),
      );
      return distances.indexOf(leastOf(distances, NEAR_PIXELS));
    },
    describe: (mark) => describePoint(points[mark]),
    addressOf: (mark) => addressOf("ranking", points[mark].ranking),
  });
  const keys = legend([
    ["point", "a winner, sized by its share of time"],
    rankings.some((ranking) => ranking.standing === "slower") && [
      "point slower",
      "slower than the baseline",
    ],
    others.length > 0 && ["rival", baselineTitle(rankings)],
  ]);
  return [keys, chart, readout];
}

function modelRoofline(model) {
  const drawn = model.rankings.filter((ranking) => ranking.best?.tflops && limitOf(ranking));
  const missing = model.rankings.length - drawn.length;
  const needs = "a winner, the family's flops and bytes, or the device's peak rates";

  return section(
    `Roofline of ${model.title}`,
    "Under the slope, memory limits a shape; under the flat part, compute does. The gap is " +
      "what is left to gain." +
      (model.backend === "cpu" ? " A CPU's roof is one core's, from main memory." : ""),
    drawn.length > 0 && roofline(model, drawn),
    missing > 0 && note(`Not drawn: ${counted(missing, "shape")} without ${needs}.`),
  );
}

function rooflineView() {
  return report.models.map(modelRoofline);
}
