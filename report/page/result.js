// All that is known of one result.

function intervalText(lowUs, highUs, likeUs = lowUs) {
  return `${timeText(lowUs, likeUs).split("\u00a0")[0]}–${timeText(highUs, likeUs)}`;
}

function resourcesText({ registers, shared, spill }, row) {
  return [
    registers[row] >= 0 && counted(registers[row], "register"),
    shared[row] >= 0 && `${countText(Number((shared[row] / 1024).toFixed(1)))} KiB of LDS`,
    spill[row] >= 0 && (spill[row] ? `${counted(spill[row], "byte")} spilled` : "no spills"),
  ]
    .filter(Boolean)
    .join(", ");
}

function reproduction(id, ranking, row) {
  const index = instanceIndex(ranking.sweep, ranking.rows.instance[row]);
  return ranking.reproduce && command(`${id}-copy`, `${ranking.reproduce}${index}`);
}

function logOf({ rows }, row) {
  if (rows.log[row] === LEFT_OUT) {
    return note("The page had no room for this log. ", code("--format json"), " has it.");
  }
  return rows.log[row] > 0 && scroller("log", "Log", html("pre", {}, report.logs[rows.log[row]]));
}

function resultDetail(ranking, row) {
  const { rows, sweep } = ranking;
  const device = report.devices.get(rows.device[row]);
  const isOk = rows.status[row] === OK;
  const finals = rows.marks[row] & FINALIST ? ", in the finals" : "";
  const timing = `${intervalText(rows.low[row], rows.high[row])}, from ${counted(rows.samples[row], "sample")}`;
  const error = rows.error[row] ? shareText(rows.error[row] / 1000) : "under 0.1%";

  return [
    facts([
      ["Instance", instanceName(sweep.instances.names[rows.instance[row]])],
      ["Cause", report.causes[rows.cause[row]]],
      ["Interval", isOk && `${timing}${finals}`],
      ["Worst error", isOk && ranking.verification !== "recorded" && `${error} of the tolerance`],
      ["Resources", resourcesText(rows, row)],
      ["Device", device && `${device.worker}, ${device.address}`],
      [
        "Tried",
        `as number ${countText(rows.order[row])}, recorded ${dateText(rows.recorded[row])}`,
      ],
    ]),
    logOf(ranking, row),
    reproduction("result", ranking, row),
  ];
}
