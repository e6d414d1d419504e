// What the results came from: devices, drivers, compilers and sources.

const VERIFICATIONS = {
  reference: "against a reference, on every shape",
  agreement: "by agreement among instances",
  recorded: "not here: the times are replayed from a record",
};

function listText(parts) {
  return [...new Set(parts.filter(Boolean))].join(", ");
}

function campaignCard({ campaign, version, other_campaigns: others }) {
  return card(
    "Campaign",
    facts([
      ["File", code(campaign.path)],
      ["Begun", campaign.begun && dateText(campaign.begun)],
      ["Seed", campaign.seed],
      ["Hash", code(campaign.hash)],
      ["Page by", `ksweep ${version}`],
      ["Others here", others && [others, ". ", code("--campaign ID"), " shows one."]],
    ]),
  );
}

function modelCard(model) {
  const peak = (bits) => {
    const flops = model[`peak_flops_${bits}`];
    return flops && `${digitsText(flops / 1e12)} TFLOP/s at ${bits} bits`;
  };
  const clock = (mhz, part) => mhz && `${countText(mhz)} MHz ${part}`;
  const clocks = listText([
    clock(model.clock_mhz, "core"),
    clock(model.memory_clock_mhz, "memory"),
  ]);
  const units = { cpu: "core", cuda: "SM", hip: "CU" }[model.backend];

  return card(
    model.title,
    facts([
      ["Target", `${model.arch} (${model.backend})`],
      [
        "Size",
        listText([
          units && counted(model.units, units),
          model.memory_bytes && `${digitsText(model.memory_bytes / 2 ** 30)} GiB`,
        ]),
      ],
      ["Top clocks", clocks || "not known"],
      [
        "Peaks",
        listText([
          ...[32, 16, 8].map(peak),
          model.peak_bytes && `${digitsText(model.peak_bytes / 1e9)} GB/s`,
        ]),
      ],
      ["Drivers", listText(model.devices.map((device) => device.driver))],
      [
        "Devices",
        model.devices.length &&
          html("a", { href: addressOf("workers") }, countText(model.devices.length)),
      ],
    ]),
  );
}

function sweepCard(sweep) {
  const { options, compiler, flags, verification, cache } = sweep.rankings[0];
  const values = ({ name, values }) => [name, code(values.join(" "))];
  const file = ({ path, sha256 }) => `${sha256}  ${path}\n`;

  return card(
    sweepTitle(sweep),
    facts([
      ["Options", code(settingsText(options))],
      ["Compiler", compiler],
      ["Flags", code(flags)],
      ["Source hash", code(sweep.hash)],
      ["Headers hash", code(sweep.headers)],
      ["Verified", VERIFICATIONS[verification]],
      ["Cache", cache],
      ["Instances", spaceText(sweep.rankings[0])],
    ]),
    disclosure(
      `parameters-${sweep.number}`,
      counted(sweep.parameters.length, "parameter"),
      facts(sweep.parameters.map(values)),
    ),
    disclosure(
      `files-${sweep.number}`,
      `${counted(sweep.files.length, "source file")}, with SHA-256`,
      scroller(`files-${sweep.number}-box`, "Source files", html("pre", {}, sweep.files.map(file))),
    ),
  );
}

function provenanceView() {
  const cards = [campaignCard(report), report.models.map(modelCard), report.sweeps.map(sweepCard)];
  return section("Provenance", null, html("div", { class: "cards" }, cards));
}
