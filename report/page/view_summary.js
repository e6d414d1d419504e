// The answer: each device model's winners, and what they gain over the baseline.

function tile(value, label) {
  return html("div", { class: "tile" }, html("dt", {}, label), html("dd", {}, value));
}

function headline({ rankings, sum }) {
  const timed = rankings.filter((ranking) => ranking.best).length;
  const isOpen = rankings.some((ranking) => ranking.provisional);
  const winners = isOpen ? "The leaders so far" : "The winners";
  const total = `${winners} take ${timeText(sum.time_us ?? 0)} on ${counted(timed, "shape")}`;

  if (!timed) return [`No shape has a winner${isOpen ? " yet" : ""}.`, null];
  if (!sum.speedup) return [`${total}.`, "Each shape counts by its calls. No baseline was timed."];

  const { compared } = sum;
  const theirUs = sumOf(sum.shapes.map((shape) => shape.weight * shape.baseline_us));
  const ourUs = theirUs / sum.speedup;
  const over =
    compared < timed
      ? `the ${counted(compared, "shape")} with a baseline`
      : counted(timed, "shape");
  return [
    [`${winners} run at `, speedPhrase(sum.speedup, rankings), "."],
    `Weighted by calls, over ${over}: ${timeText(ourUs)} against ${timeText(theirUs, ourUs)}.`,
  ];
}

function modelTiles({ rankings, sum }) {
  const standing = (name) => rankings.filter((ranking) => ranking.standing === name).length;
  const rated = rankings.filter((ranking) => ranking.best?.peak_share && ranking.weighted.share);
  const ratedShare = sumOf(rated.map((ranking) => ranking.weighted.share));
  const peak = sumOf(rated.map((each) => each.weighted.share * each.best.peak_share)) / ratedShare;
  const results = sumOf(rankings.map((ranking) => ranking.count));
  const total = (status) => sumOf(rankings.map((ranking) => ranking.counts[status]));
  const [passed, unsupported] = [total("ok"), total("unsupported")];
  const failed = results - passed - unsupported;
  const leftOut = sumOf(rankings.map((ranking) => ranking.left_out));
  const others = [
    unsupported > leftOut && `${countText(unsupported - leftOut)} unsupported`,
    leftOut > 0 && `${countText(leftOut)} left out`,
  ].filter(Boolean);
  const failures = html("a", { href: addressOf("failures") }, countText(failed));
  const [faster, tied, slower] = ["faster", "tied", "slower"].map(standing);

  return html(
    "dl",
    { class: "tiles" },
    sum.compared
      ? tile(`${faster} of ${sum.compared}`, `shapes faster, ${tied} level, ${slower} slower`)
      : tile(
          `${rankings.length - sum.without_winner} of ${rankings.length}`,
          "shapes with a winner",
        ),
    rated.length > 0 && tile(shareText(peak), "of the device's peak, by time"),
    tile(countText(passed), "results passed"),
    tile(failed ? failures : "0", ["failed", ...others].join("; ")),
  );
}

function gainColumn(rankings) {
  const gains = rankings.map((ranking) => ranking.gain ?? 1);
  const at = logScale(leastOf(gains, 1), mostOf(gains, 1.1), 0, 1);
  const cell = ({ gain, standing }) =>
    gain && [
      html("span", { class: `figure ${standing}` }, gainText(gain)),
      track(bar(at(1), at(1), "axis"), bar(at(1), at(gain), standing)),
    ];
  return { id: "gain", title: "Gain", kind: "gauge", value: (each) => each.gain, cell };
}

function timeColumn(id, title, value) {
  return { id, title, kind: "number", value, cell: (each) => value(each) && timeText(value(each)) };
}

// With one sweep, its parameters, those in which winners differ first; with several, their names.
function winnerColumns({ sweeps, rankings }) {
  const winners = rankings.filter((ranking) => ranking.best);
  const differs = ({ name }) => new Set(winners.map(({ best }) => best.parameters[name])).size > 1;
  const swept =
    sweeps.length === 1 ? sweeps[0].parameters.filter(({ values }) => values.length > 1) : [];
  const varied = [...swept.filter(differs), ...swept.filter((parameter) => !differs(parameter))];
  const column = ({ name }) => {
    const cell = ({ best }) => best && String(best.parameters[name]);
    return { id: name, title: name, kind: "parameter", value: (e) => comparable(cell(e)), cell };
  };
  if (varied.length) return varied.map(column);
  return [{ id: "winner", title: "Winner", kind: "name", value: (each) => each.winner }];
}

function summaryColumns(model) {
  const { rankings } = model;
  const widest = mostOf(rankings.map((ranking) => ranking.weighted.share ?? 0));
  const shareCell = ({ weighted: { share } }) =>
    share == null
      ? null
      : [html("span", { class: "figure" }, shareText(share)), track(share > 0 && bar(0, share / widest))];
  const marks = (each) => [
    caveatsOf(each).map(({ tone, name }) => name !== "slower" && badge(tone, name)),
    each.ties > 0 && badge("plain", `${each.ties + 1} tied`),
  ];

  return [
    { id: "shape", title: "Shape", kind: "shape", value: shapeTitle, cell: (e) => shapeLink(e) },
    model.sum.compared && gainColumn(rankings),
    timeColumn("time", "Time", (each) => each.best?.time_us),
    model.sum.compared && timeColumn("baseline", "Baseline", (each) => each.baseline?.time_us),
    rankings.some((ranking) => ranking.best?.peak_share) && {
      ...{ id: "peak", title: "Of peak", kind: "number", descending: true },
      value: ({ best }) => (best?.peak_share ? 100 * best.peak_share : null),
      cell: ({ best }) => best?.peak_share && shareText(best.peak_share),
    },
    rankings.some((ranking) => ranking.weighted.weight !== 1) && {
      ...{ id: "calls", title: "Calls", kind: "number", descending: true },
      value: (each) => each.weighted.weight,
      cell: ({ weighted: { weight } }) => (weight % 1 ? digitsText(weight, 4) : countText(weight)),
    },
    {
      ...{ id: "share", title: "Share of time", kind: "gauge", descending: true },
      value: ({ weighted: { share } }) => (share == null ? null : 100 * share),
      cell: shareCell,
    },
    rankings.some((each) => marks(each).flat().some(Boolean)) && {
      id: "notes",
      title: "Notes",
      cell: marks,
    },
    ...winnerColumns(model),
  ].filter(Boolean);
}

function winnersTable(model) {
  const words = (each) => [shapeTitle(each), each.winner, ...caveatsOf(each).map((c) => c.name)];
  const dimensions = new Set(model.rankings.flatMap((ranking) => Object.keys(ranking.shape)));
  const fields = [...dimensions].map((id) => ({ id, value: (each) => each.shape[id]?.toString() }));

  return listTable(model.rankings, {
    id: `winners-${model.number}`,
    label: `The winner of each shape on ${model.title}`,
    columns: summaryColumns(model),
    fields,
    textOf: (each) => words(each).join(" "),
    example: `${fields[0]?.id ?? "time"}<=128 peak<50`,
    sort: "share",
  }).element;
}

function coverageText({ rankings }) {
  const searched = rankings.filter((each) => each.planned < each.space || each.is_vast).length;
  return (
    searched > 0 && ` On ${counted(searched, "shape")}, a search tried only a part of the space.`
  );
}

function modelSummary(model) {
  const [title, lead] = headline(model);
  const subject =
    model.sweeps.length === 1 ? model.sweeps[0].title : counted(model.sweeps.length, "sweep");

  if (model.rankings.length === 1) return verdict(model.rankings[0], true);
  return html(
    "section",
    {},
    html("p", { class: "eyebrow" }, `${subject} on ${model.title}`),
    html("h2", { class: "answer" }, title),
    lead && html("p", { class: "lead" }, lead),
    modelTiles(model),
    modelNotices(model),
    winnersTable(model),
    note("Open a shape to see why its winner won.", coverageText(model)),
  );
}

function summaryView() {
  return report.models.map(modelSummary);
}
