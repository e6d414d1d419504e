// Instances by shapes: which instances are good everywhere, and which only somewhere.

const HEAT_ROWS = 30;
const HEAT_LIMITS = [1.01, 1.03, 1.1, 1.25, 1.5, 2, Infinity];
const [ROW_HEIGHT, CHARACTER_WIDTH] = [20, 6.7];

// For each instance: on how many shapes it passed, how many it won and the `first` of those, and
// its `speed` as a share of the winners'. That is a mean in which each shape counts by its share of
// the time, and one where the instance did not pass counts as 0.
function overallScores(sweep) {
  const zeros = () => new Float64Array(sweep.instances.count);
  const [shapes, wins, speed] = [zeros(), zeros(), zeros()];
  const rankings = sweep.rankings.filter((ranking) => ranking.best);
  const first = zeros().fill(rankings.length);
  const total = sumOf(rankings.map((ranking) => ranking.weighted.share));

  rankings.forEach((ranking, position) => {
    const { instance, time } = ranking.rows;
    const weight = total ? ranking.weighted.share / total : 1 / rankings.length;

    if (!wins[instance[0]]++) first[instance[0]] = position;
    for (let row = 0, count = rankedCount(ranking); row < count; row++) {
      shapes[instance[row]]++;
      speed[instance[row]] += (weight * time[0]) / time[row];
    }
  });
  return { shapes, wins, first, speed };
}

// The row of each of `instances` in each ranking, or -1; as marks, line by line.
function findCells(sweep, instances) {
  const columns = sweep.rankings.length;
  const lineOf = new Int32Array(sweep.instances.count).fill(-1);
  const cells = new Int32Array(instances.length * columns).fill(-1);

  instances.forEach((instance, line) => (lineOf[instance] = line));
  sweep.rankings.forEach((ranking, column) => {
    ranking.rows.instance.forEach((instance, row) => {
      if (lineOf[instance] >= 0) cells[lineOf[instance] * columns + column] = row;
    });
  });
  return cells;
}

function heatKind(ranking, row) {
  if (row < 0) return "untried";
  if (ranking.rows.status[row] === UNSUPPORTED) return "unsupported";
  if (row >= rankedCount(ranking)) return "failed";
  return `heat${HEAT_LIMITS.findIndex((limit) => slowdown(ranking, row) <= limit)}`;
}

function textWidth(texts) {
  return Math.ceil(
    CHARACTER_WIDTH *
      mostOf(
        texts.map((text) => text.length),
        0,
      ),
  );
}

// Where the parts go: a cell for each shape, and to their right the columns of `side`.
function heatLayout({ rankings }, instances, side) {
  const columns = rankings.length;
  const widths = side.map(({ cell }) => 16 + textWidth(instances.map(cell)));
  const room = byId("main").clientWidth - 100 - sumOf(widths);
  const step = clamp(Math.floor(room / columns), columns > 60 ? Math.ceil(600 / columns) : 18, 56);
  const labels = step >= 14 ? rankings.map((ranking) => ranking.label) : [];
  const middles = widths.map(
    (width, i) => columns * step + sumOf(widths.slice(0, i)) + width / 2 + 4,
  );
  const titles = [
    ...labels.map((text, i) => ({ text, x: (i + 0.5) * step })),
    ...side.map(({ title }, i) => ({ text: title, x: middles[i] })),
  ];
  // Titles lean at 60 degrees.
  const top = 14 + Math.ceil(0.87 * textWidth(titles.map((title) => title.text)));
  const width = mostOf(titles.map(({ text, x }) => x + 30 + textWidth([text]) / 2));
  const boxOf = (mark) => ({
    x: (mark % columns) * step,
    y: top + Math.floor(mark / columns) * ROW_HEIGHT,
    width: step - Number(step > 4),
    height: ROW_HEIGHT - 1,
  });
  return { step, middles, titles, top, width, height: top + instances.length * ROW_HEIGHT, boxOf };
}

// One path for each colour, since there may be tens of thousands of cells.
function heatCells({ rankings }, cells, { boxOf, step }) {
  const paths = new Map();
  const winners = [];

  cells.forEach((row, mark) => {
    const ranking = rankings[mark % rankings.length];
    const kind = heatKind(ranking, row);
    const { x, y, width, height } = boxOf(mark);
    const middle = { cx: x + width / 2, cy: y + height / 2 };
    const dash = Math.min(width, 6);
    const shape =
      kind === "unsupported" ? [middle.cx - dash / 2, y + 9, dash, 1] : [x, y, width, height];

    paths.set(
      kind,
      (paths.get(kind) ?? "") + rectanglePath(shape[0], shape[1], shape[2], shape[3]),
    );
    if (row === 0 && ranking.best && step > 6)
      winners.push(svg("circle", { class: "won", r: 2.5, ...middle }));
  });
  return [[...paths].map(([kind, d]) => svg("path", { class: kind, d })), winners];
}

function describeCell(ranking, row, instance) {
  const { rows, sweep } = ranking;
  const outcome = () => {
    if (row < 0) return "not tried";
    if (row >= rankedCount(ranking)) return report.statuses[rows.status[row]];
    return `${timeText(rows.time[row])}, ${row ? slowdownText(slowdown(ranking, row)) : "the winner"}`;
  };
  const link = shapeLink(ranking, instance);
  return [
    link,
    ": ",
    html("b", {}, outcome()),
    " for ",
    instanceName(sweep.instances.names[instance]),
  ];
}

function heatMap(sweep, instances, side) {
  const { rankings } = sweep;
  const columns = rankings.length;
  const cells = findCells(sweep, instances);
  const layout = heatLayout(sweep, instances, side);
  const { step, top, width, height, middles, boxOf } = layout;
  const title = ({ text, x }) =>
    svg("text", { transform: `translate(${x + 2} ${top - 6}) rotate(-60)` }, text);
  const sideText = (instance, line) =>
    side.map(({ cell }, i) =>
      svg(
        "text",
        { class: "value", x: middles[i], y: top + line * ROW_HEIGHT + 14 },
        cell(instance),
      ),
    );
  const chart = svg(
    "svg",
    { id: "heat-map", class: "chart", width, height },
    heatCells(sweep, cells, layout),
    svg("g", { class: "mono" }, layout.titles.map(title), instances.map(sideText)),
  );
  const instanceOf = (mark) => instances[Math.floor(mark / columns)];
  const readout = explore(chart, "Heat map of instances by shapes", {
    count: cells.length,
    columns,
    boxOf,
    nearest: (x, y) =>
      x >= 0 && x < columns * step
        ? Math.floor((y - top) / ROW_HEIGHT) * columns + Math.floor(x / step)
        : null,
    describe: (mark) => describeCell(rankings[mark % columns], cells[mark], instanceOf(mark)),
    addressOf: (mark) => addressOf("ranking", rankings[mark % columns], instanceOf(mark)),
  });
  return [html("div", { id: "heat-map-box", class: "scroll" }, chart), readout];
}

function heatLegend() {
  const limitText = (limit) => (limit < 2 ? `${Math.round(100 * (limit - 1))}%` : `${limit}×`);
  return legend([
    ...HEAT_LIMITS.map((limit, i) => [
      `heat${i}`,
      limit < Infinity ? `${i ? "" : "within "}${limitText(limit)}` : "slower",
    ]),
    ["failed", "failed"],
    ["unsupported", "left out or unsupported"],
    ["untried", "not tried"],
  ]);
}

function heatMapView({ ranking }) {
  const { sweep } = ranking;
  const { shapes, wins, first, speed } = overallScores(sweep);
  const state = memory(`heat-${sweep.hash}`, { filter: "", page: 0, winnersFirst: true });
  const parameters = parameterFields(sweep, (instance) => instance);
  const side = [
    { title: "speed", cell: (i) => shareText(speed[i]) },
    { title: "passed", cell: (i) => String(shapes[i]) },
    { title: "wins", cell: (i) => String(wins[i]) },
    ...parameters,
  ];
  const compare = (a, b) =>
    (state.winnersFirst && (wins[b] - wins[a] || first[a] - first[b])) || speed[b] - speed[a];
  const body = html("div");
  const draw = () => {
    const nameOf = (instance) => sweep.instances.names[instance];
    const all = filterRows(sweep.instances.count, state.filter, parameters, nameOf).sort(compare);
    const steps = pager("heat", state, all.length, HEAT_ROWS, redraw);
    const shown = all.slice(state.page * HEAT_ROWS, (state.page + 1) * HEAT_ROWS);
    setChildren(
      body,
      shown.length ? heatMap(sweep, shown, side) : note("No instance matches."),
      steps,
    );
  };
  const redraw = () => keepingPlace(draw);
  const orders = [
    [true, "Winners first"],
    [false, "By speed over all shapes"],
  ];
  const choose = (winnersFirst) => {
    Object.assign(state, { winnersFirst, page: 0 });
    redraw();
  };

  draw();
  return [
    controls(
      sweepPicker("heatmap", ranking),
      picker("order", "Order", orders, state.winnersFirst, choose),
      filterBox("heat-filter", state, parameterExample(parameters), redraw),
    ),
    section(
      "Instances by shapes",
      "A line for each instance and a column for each shape, coloured by the time against that " +
        "shape's winner, which has a dot. Speed is the instance's share of the winners' speed " +
        "over all shapes, by their time; where it did not pass, it has none.",
      heatLegend(),
      body,
    ),
  ];
}
