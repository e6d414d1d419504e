// One shape: its verdict, then every result.

// The intervals' scale reaches this many leaders, up to this slowdown. Others run off its end.
const [LEADERS, FURTHEST] = [20, 1.25];

function rankCell(ranking, row) {
  const { marks, tieOffset, status } = ranking.rows;
  if (status[row] !== OK) return statusBadge(status[row]);
  if (!ranking.best) return null;
  const signs = `${marks[row] & FLAGGED ? "!" : ""}${marks[row] & TIED ? "=" : ""}`;
  return `${signs}${row + 1 - tieOffset[row]}`;
}

function intervalColumn(ranking) {
  const { time, low, high, marks } = ranking.rows;
  const leaders = Math.min(LEADERS, rankedCount(ranking));
  const rival = ranking.baseline?.time_us;
  const reach = Math.min(mostOf(time.subarray(0, leaders)), FURTHEST * time[0]);
  const least = leastOf(low.subarray(0, leaders), rival);
  const most = Math.max(reach, rival ?? 0, high[0], least * 1.001);
  const at = (us) => 0.02 + (0.9 * (us - least)) / (most - least);
  const cell = (row) => {
    const kind = marks[row] & FINALIST ? "finalist" : "other";
    const isBeyond = at(time[row]) > 1;
    return row < rankedCount(ranking)
      ? track(
          bar(at(low[0]), at(high[0]), "band"),
          rival && bar(at(rival), at(rival), "baseline"),
          !isBeyond && bar(at(low[row]), at(high[row]), `interval ${kind}`),
          bar(at(time[row]), at(time[row]), isBeyond ? "beyond" : `dot ${kind}`),
        )
      : "";
  };
  return { id: "interval", title: "Median and interval", kind: "plot", cell };
}

function figureColumns(ranking) {
  const { rows, best, flops, bytes } = ranking;
  const timed = (make) => (row) => (rows.status[row] === OK ? make(rows.time[row], row) : null);
  const known = (values, unit = 1) =>
    values.some((value) => value >= 0) && ((row) => (values[row] < 0 ? null : values[row] / unit));
  const column = (id, title, value, format, descending = false) => {
    const cell = (row) => (value(row) == null ? null : format(value(row)));
    return value && { id, title, kind: "number", value, cell, descending };
  };
  const share = best?.peak_share && timed((us) => (100 * best.peak_share * best.time_us) / us);
  const loss = best && timed((_, row) => 100 * (slowdown(ranking, row) - 1));

  return {
    times: [
      column(
        "time",
        "Time",
        timed((us) => us),
        (us) => timeText(us, rows.time[0]),
      ),
      column("loss", "Loss", loss, (percent) => slowdownText(1 + percent / 100)),
      best && intervalColumn(ranking),
    ],
    rest: [
      column("tflops", "TFLOP/s", flops && timed((us) => flops / us / 1e6), digitsText, true),
      column("gbps", "GB/s", bytes && timed((us) => bytes / us / 1e3), digitsText, true),
      column("peak", "Of peak", share, (percent) => shareText(percent / 100), true),
      column("regs", "Regs", known(rows.registers), countText),
      column("lds", "LDS KiB", known(rows.shared, 1024), (kib) => kib.toFixed(1)),
      column("spill", "Spill B", known(rows.spill), countText, true),
    ],
  };
}

function resultsTable(ranking) {
  const { rows, sweep } = ranking;
  const parameters = parameterFields(sweep, (row) => rows.instance[row]);
  const againstWinner = (column) => {
    const kind = (row) => (column.cell(row) === column.cell(0) ? "same" : "changed");
    const cell = (row) => html("span", { class: row > 0 && kind(row) }, column.cell(row));
    return ranking.best ? { ...column, cell } : column;
  };
  const statusOf = (row) => report.statuses[rows.status[row]];
  const { times, rest } = figureColumns(ranking);
  const rankOf = (row) => (row < rankedCount(ranking) ? row + 1 - rows.tieOffset[row] : null);
  const rank = { id: "rank", title: "Rank", kind: "number", value: rankOf };

  return new DataTable({
    id: "results",
    memoryKey: `results-${sweep.hash}`,
    label: `The results for ${ranking.label}`,
    count: ranking.count,
    columns: [
      { ...rank, cell: (row) => rankCell(ranking, row) },
      ...times,
      ...parameters.map(againstWinner),
      ...rest,
    ].filter(Boolean),
    fields: [{ id: "status", value: statusOf }],
    textOf: (row) =>
      `${sweep.instances.names[rows.instance[row]]} ${statusOf(row)} ${report.causes[rows.cause[row]]}`,
    example: `${parameterExample(parameters)} loss<10 status=ok`.trim(),
    sort: "rank",
    classOf: (row) => (ranking.best && isWinnerTie(ranking, row) ? "leader" : ""),
    keyOf: (row) => `${ranking.key}-${instanceIndex(sweep, rows.instance[row])}`,
    detail: (row) => resultDetail(ranking, row),
  });
}

function tableNotes(ranking) {
  const { marks, time } = ranking.rows;
  const isOvertaken = time.subarray(0, rankedCount(ranking)).some((us) => us < time[0]);

  return [
    ranking.best &&
      legend([
        ["finalist", "timed in the finals"],
        ["other", "timed outside them"],
        ["band", "the winner's 95% interval"],
        ranking.baseline && ["baseline", baselineTitle([ranking])],
      ]),
    marks.some((mark) => mark & TIED) && note("= Tied: the finals could not tell these apart."),
    marks.some((mark) => mark & FLAGGED) && note("! The device's peak rates rule this time out."),
    isOvertaken &&
      note(
        "A time below the winner's was taken outside the finals, and is not comparable with it.",
      ),
  ];
}

function rankingView({ ranking, instance, isArrival }) {
  const table = ranking.count > 0 && resultsTable(ranking);

  // Only on arrival, so that new results do not turn the page back.
  if (table && instance && isArrival) {
    const isIt = (each) => String(instanceIndex(ranking.sweep, each)) === instance;
    const row = ranking.rows.instance.findIndex(isIt);
    if (row >= 0) table.reveal(row);
  }
  return [
    controls(sweepPicker("ranking", ranking), shapePicker("ranking", ranking)),
    verdict(ranking, false),
    table &&
      section(
        "Every result",
        "Values in bold differ from the winner's. Open a row for its particulars, and the command " +
          "that runs it alone.",
        table.element,
        tableNotes(ranking),
      ),
  ];
}
