// A timeline of the workers: who compiled and who measured, and when.

function laneChart(lane, tallest, { stretches, lengthMs }) {
  const path = (bins, kind) => {
    // Even one result shows.
    const height = (amount) => Math.max(0.06, amount / tallest);
    const bars = [...bins].map((amount, i) =>
      amount ? rectanglePath(i, 1, 0.85, -height(amount)) : "",
    );
    return svg("path", { class: kind, d: bars.join("") });
  };
  const cuts = stretches.slice(1).map(({ offset }) => `M${(BINS * offset) / lengthMs} 0v1`);

  return svg(
    "svg",
    { class: "lane", viewBox: `0 0 ${BINS} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    [path(lane.bins, lane.device ? "measuring" : "compiling"), path(lane.failures, "failed")],
    svg("path", { class: "cut", d: cuts.join("") }),
  );
}

function timeAxis(lengthMs) {
  const tick = (quarter) =>
    html("span", {}, spanText((quarter * lengthMs) / 4000, lengthMs / 1000));
  return html("span", { class: "ticks" }, range(5).map(tick));
}

function listLanes({ lanes }) {
  const idle = { count: 0, bins: [], failures: [] };
  const builders = [...lanes].filter(([key]) => typeof key === "string");

  return [
    ...builders.map(([worker, lane]) => ({ ...lane, worker })),
    ...[...report.devices].map(([id, device]) => ({
      ...(lanes.get(id) ?? idle),
      worker: device.worker,
      device,
    })),
  ];
}

function laneTitle({ device }) {
  if (!device) return "compilers";
  return [
    device.model.title,
    html("small", {}, device.address),
    device.retired && badge("bad", "retired"),
  ];
}

function workersView() {
  const activity = findActivity();
  const { stretches, lengthMs } = activity;
  const lanes = listLanes(activity);
  const tallestOf = (some) =>
    mostOf(
      some.map((lane) => mostOf(lane.bins, 0)),
      0,
    );
  const results = tallestOf(lanes.filter((lane) => lane.device));
  const cores = tallestOf(lanes.filter((lane) => !lane.device));
  const chart = (lane) => laneChart(lane, lane.device ? results : cores, activity);
  const retired = [...report.devices.values()].filter((device) => device.retired);

  if (!stretches.length) return section("Timeline of workers", "No worker has reported any work.");
  const pauses =
    stretches.length > 1 ? `, without ${counted(stretches.length - 1, "long pause")}` : "";
  return section(
    "Timeline of workers",
    `${spanText(lengthMs / 1000)}${pauses}, from ${dateText(stretches[0].from)} to ${dateText(stretches.at(-1).to)}.`,
    retired.map(({ worker, address, retired }) =>
      notice("bad", `${worker}, ${address} was retired:`, retired),
    ),
    legend([
      cores > 0 && ["compiling", `cores compiling, up to ${digitsText(cores, 2)}`],
      [
        "measuring",
        `results recorded, up to ${countText(results)} in ${spanText(lengthMs / 1000 / BINS)}`,
      ],
      ["failed", "of those, failures"],
    ]),
    listTable(lanes, {
      id: "lanes",
      label: "Timeline of workers",
      columns: [
        { id: "worker", title: "Worker", value: (lane) => lane.worker },
        {
          id: "part",
          title: "Part",
          kind: "part",
          value: (lane) => lane.device?.address ?? "",
          cell: laneTitle,
        },
        { id: "timeline", title: timeAxis(lengthMs), kind: "timeline", cell: chart },
        {
          ...{ id: "done", title: "Done", kind: "number", descending: true },
          value: (lane) => lane.count,
          cell: (lane) => counted(lane.count, lane.device ? "result" : "build"),
        },
      ],
      textOf: ({ worker, device }) =>
        `${worker} ${device ? `${device.model.title} ${device.address}` : "compilers"}`,
      example: lanes[0].worker,
      sort: "worker",
    }).element,
    note("A result shows where it was last measured. A build from the cache takes no time."),
  );
}
