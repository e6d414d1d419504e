// The campaign: its device models, sweeps and rankings, linked to each other.

function readReport(source) {
  const report = readBlock(source, "index");

  report.statuses = Object.keys(report.counts);
  report.devices = new Map();
  report.models.forEach((model, number) => {
    Object.assign(model, { number, rankings: [], sweeps: [], sum: report.weighted[number] });
    model.title = model.name;
    if (report.models.some((other) => other !== model && other.name === model.name))
      model.title += ` (${model.arch}, ${counted(model.units, "unit")})`;
    for (const device of model.devices) report.devices.set(device.id, { ...device, model });
  });
  report.sweeps.forEach((sweep, number) => {
    Object.assign(sweep, { number, rankings: [], model: report.models[sweep.model] });
    sweep.model.sweeps.push(sweep);
    lazily(sweep, { instances: () => readInstances(readBlock(source, "instances", number)) });
  });
  report.rankings.forEach((ranking, number) => {
    const sweep = (ranking.sweep = report.sweeps[ranking.sweep]);

    ranking.weighted = sweep.model.sum.shapes[sweep.model.rankings.length];
    ranking.count = sumOf(Object.values(ranking.counts));
    [ranking.gain, ranking.standing] = [ranking.speedup, ranking.against_baseline];
    ranking.label ??= "the only shape";
    sweep.rankings.push(ranking);
    sweep.model.rankings.push(ranking);
    sweep.title ??= [ranking.family, settingsText(ranking.options)].join(" ").trim();
    lazily(ranking, { rows: () => readRows(readBlock(source, "rows", number), ranking.count) });
  });
  for (const sweep of report.sweeps) sweep.shortTitle = shortTitle(sweep);
  return lazily(report, {
    causes: () => ["", ...readBlock(source, "causes")],
    logs: () => ["", ...readBlock(source, "logs")],
    builds: () => range(report.build_blocks).map((i) => readBuilds(readBlock(source, "builds", i))),
  });
}

// With no more than tells it from the other sweeps of its device model.
function shortTitle(sweep) {
  const { family, options } = sweep.rankings[0];
  const kin = sweep.model.sweeps.filter((other) => other.rankings[0].family === family);
  const differs = ([name, value]) => kin.some((other) => other.rankings[0].options[name] !== value);
  const twins = kin.filter((other) => other.title === sweep.title);
  const settings = settingsText(Object.fromEntries(Object.entries(options).filter(differs)));

  const number = twins.length > 1 && `(${twins.indexOf(sweep) + 1})`;
  return [family, settings, number].filter(Boolean).join(" ");
}

function readInstances({ count, places, kept, endings }) {
  const readNames = () => {
    const lengths = readColumn(kept, new Int32Array(count));
    let name = "";
    return endings.split("\n", count).map((end, i) => (name = name.slice(0, lengths[i]) + end));
  };
  return lazily(
    { count, places: places.map((text) => readColumn(text, new Int32Array(count))) },
    { names: readNames },
  );
}

function readBuilds({ count, worker, recorded, compileMs }) {
  const read = (text) => readColumn(text, new Float64Array(count));
  return { worker: read(worker), recorded: read(recorded), compileMs: read(compileMs) };
}

// The parameters that have more than one value among the sweep's instances.
function variedParameters(sweep) {
  const { places } = sweep.instances;
  return sweep.parameters
    .map((parameter, i) => ({ ...parameter, places: places[i] }))
    .filter((parameter) => parameter.places.some((place) => place !== parameter.places[0]));
}

// An instance's index in the product of the parameters' values, which may need 63 bits.
function instanceIndex(sweep, instance) {
  const addDigit = (index, { values }, i) =>
    index * BigInt(values.length) + BigInt(sweep.instances.places[i][instance]);
  return sweep.parameters.reduce(addDigit, 0n);
}

// How many instances its space has, if that is known.
function spaceText({ space, is_vast: isVast }) {
  return isVast ? "too many to count" : space && countText(space);
}

function shapeTitle(ranking) {
  const { sweep, label } = ranking;
  return sweep.model.sweeps.length > 1 ? `${sweep.shortTitle}: ${label}` : label;
}

function sweepTitle(sweep) {
  const { shortTitle: title, model } = sweep;
  return report.models.length > 1 ? `${title} on ${model.title}` : title;
}

// The name of the rankings' baseline, if they share one.
function baselineTitle(rankings) {
  const names = new Set(rankings.map((ranking) => ranking.baseline_family).filter(Boolean));
  return names.size === 1 ? [...names][0] : "the baselines";
}
