// When each device measured and each worker compiled, in bins of time.

const BINS = 120;
const MINUTE_MS = 60000;
// A longer time with nothing recorded, as between a run and its resumption, is cut out.
const LONGEST_PAUSE_MS = 5 * MINUTE_MS;

// Calls `visit(key, from, to, hasFailed)` for each result and each build. A result's key is its
// device's id, and a build's is its worker's name. A build is taken to last its CPU time.
function eachEvent(visit) {
  for (const { rows, count } of report.rankings) {
    const { device, recorded, status } = rows;
    for (let row = 0; row < count; row++) {
      if (device[row]) visit(device[row], recorded[row], recorded[row], isFault(status[row]));
    }
  }
  for (const { worker, recorded, compileMs } of report.builds) {
    recorded.forEach((to, i) =>
      visit(report.builders[worker[i] - 1] ?? "", to - compileMs[i], to, false),
    );
  }
}

// The stretches of activity, each with the `offset` at which it starts once pauses are cut out.
function findStretches() {
  const minutes = new Map();
  const stretches = [];

  eachEvent((_, from, to) => {
    const minute = Math.floor(to / MINUTE_MS);
    const known = minutes.get(minute);
    if (!known) minutes.set(minute, { from, to });
    else [known.from, known.to] = [Math.min(known.from, from), Math.max(known.to, to)];
  });
  for (const { from, to } of [...minutes.values()].sort((a, b) => a.from - b.from)) {
    const last = stretches.at(-1);
    if (last && from - last.to < LONGEST_PAUSE_MS) last.to = Math.max(last.to, to);
    else stretches.push({ from, to, offset: last ? last.offset + last.to - last.from + 1 : 0 });
  }
  return stretches;
}

// Returns the `stretches`, their `lengthMs`, and `lanes` by key. A lane's `bins` count results, or
// the cores that were compiling.
function findActivity() {
  const stretches = findStretches();
  const lengthMs = sumOf(stretches.map(({ from, to }) => to - from + 1));
  const latestFirst = [...stretches].reverse();
  const lanes = new Map();
  const binAt = (time) => {
    const { from, offset } = latestFirst.find((stretch) => stretch.from <= time);
    return (BINS * (offset + time - from)) / lengthMs;
  };

  eachEvent((key, from, to, hasFailed) => {
    if (!lanes.has(key))
      lanes.set(key, { count: 0, bins: new Float64Array(BINS), failures: new Float64Array(BINS) });
    const lane = lanes.get(key);
    const end = binAt(to);

    lane.count++;
    if (typeof key === "number") {
      lane.bins[Math.floor(end)]++;
      lane.failures[Math.floor(end)] += Number(hasFailed);
      return;
    }
    for (let start = binAt(from), bin = Math.floor(start); bin < end; bin++) {
      lane.bins[bin] += Math.min(end, bin + 1) - Math.max(start, bin);
    }
  });
  return { stretches, lengthMs, lanes };
}
