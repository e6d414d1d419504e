// The results that did not pass, by cause, each with its log.

// Faults come first, and the most common of them first.
function groupFailures() {
  const groups = new Map();

  for (const ranking of report.rankings.filter((each) => each.counts.ok < each.count)) {
    const { rows, sweep } = ranking;

    for (let row = ranking.counts.ok; row < ranking.count; row++) {
      const [status, cause] = [rows.status[row], report.causes[rows.cause[row]]];
      const key = `${sweep.number}-${status}-${cause}`;
      if (!groups.has(key)) groups.set(key, { key, sweep, status, cause, rankings: [], rows: [] });
      const group = groups.get(key);

      group.rankings.push(ranking);
      group.rows.push(row);
    }
  }
  const compare = (a, b) =>
    Number(isFault(b.status)) - Number(isFault(a.status)) || b.rows.length - a.rows.length;

  return [...groups.values()].sort(compare).map((group) => ({
    ...group,
    shapes: new Set(group.rankings).size,
    instances: new Set(group.rows.map((row, i) => group.rankings[i].rows.instance[row])).size,
  }));
}

function failureDetail(group, redraw) {
  const state = memory(`failure-${group.key}`, { page: 0 });
  const steps = pager("failure", state, group.rows.length, 1, redraw);
  const [ranking, row] = [group.rankings[state.page], group.rows[state.page]];
  const shape = facts([["Shape", shapeLink(ranking, ranking.rows.instance[row])]]);

  return [steps, shape, resultDetail(ranking, row)];
}

function causesTable(groups) {
  const number = (id, title, value) => {
    const cell = (group) => countText(value(group));
    return { id, title, kind: "number", descending: true, value, cell };
  };

  return listTable(groups, {
    id: "causes",
    label: "Failures by cause",
    columns: [
      number("results", "Results", (group) => group.rows.length),
      {
        id: "status",
        title: "Status",
        value: (group) => report.statuses[group.status],
        cell: (group) => statusBadge(group.status),
      },
      { id: "cause", title: "Cause", kind: "prose", value: (group) => group.cause },
      number("instances", "Instances", (group) => group.instances),
      number("shapes", "Shapes", (group) => group.shapes),
      report.sweeps.length > 1 && {
        id: "sweep",
        title: "Sweep",
        value: (group) => sweepTitle(group.sweep),
      },
    ],
    textOf: (group) => `${report.statuses[group.status]} ${group.cause} ${sweepTitle(group.sweep)}`,
    example: "status=wrong",
    keyOf: (group) => group.key,
    detail: failureDetail,
  }).element;
}

function shapesTable(rankings) {
  return listTable(rankings, {
    id: "failed-shapes",
    label: "Shapes that failed as a whole",
    columns: [
      { id: "shape", title: "Shape", value: shapeTitle, cell: (ranking) => shapeLink(ranking) },
      { id: "reason", title: "Reason", kind: "prose", value: (ranking) => ranking.failure },
      report.models.length > 1 && {
        id: "device",
        title: "Device",
        value: (ranking) => ranking.sweep.model.title,
      },
    ],
    textOf: (ranking) => `${shapeTitle(ranking)} ${ranking.failure}`,
  }).element;
}

function failuresView() {
  const groups = groupFailures();
  const failed = report.rankings.filter((ranking) => ranking.failure);
  const leftOut = sumOf(report.rankings.map((ranking) => ranking.left_out));
  const counts = Object.entries({
    ...report.counts,
    unsupported: report.counts.unsupported - leftOut,
    "left out by the family for a shape": leftOut,
  })
    .filter(([status, count]) => status !== "ok" && count)
    .map(([status, count]) => `${countText(count)} ${status}`);

  const results = section(
    "Failures by cause",
    counts.length ? `${counts.join(", ")}. Open a cause for its logs.` : "No result has failed.",
    report.logs_left_out > 0 &&
      notice(
        "warn",
        `The logs of ${counted(report.logs_left_out, "result")} did not fit in the page.`,
        ["The results themselves are here, and ", code("--format json"), " has every log."],
      ),
    groups.length > 0 && causesTable(groups),
  );
  return [
    results,
    failed.length > 0 && section("Shapes that failed as a whole", null, shapesTable(failed)),
  ];
}
