// A ranking's results as columns, in the order of a report: best first, failures last.

// report/html_rows.c has the same bits.
const [FINALIST, TIED, FLAGGED] = [1, 2, 4];
const [OK, UNSUPPORTED] = [0, 3]; // as in record/record.h
const LEFT_OUT = -1;

function readRows(block, count) {
  const rows = {};
  const makers = Object.keys(block).map((name) => [
    name,
    () => readColumn(block[name], new Float64Array(count)),
  ]);
  return lazily(rows, {
    ...Object.fromEntries(makers),
    time: () => readReals(block.time, count),
    low: () => readReals(block.low, count, rows.time),
    high: () => readReals(block.high, count, rows.time),
  });
}

// How many rows have a rank. They come first.
function rankedCount(ranking) {
  return ranking.best ? ranking.counts.ok : 0;
}

// Unsupported is no fault: the family's constraints, or the device, rule the instance out.
function isFault(status) {
  return status !== OK && status !== UNSUPPORTED;
}

// A row's time over the winner's.
function slowdown(ranking, row) {
  return ranking.rows.time[row] / ranking.rows.time[0];
}

// What limits the shape by the device's peaks, or null if they or its work are unknown.
function limitOf(ranking) {
  const { flops, bytes, peak_flops: peak, sweep } = ranking;
  if (!flops || !bytes || !peak || !sweep.model.peak_bytes) return null;
  const [intensity, ridge] = [flops / bytes, peak / sweep.model.peak_bytes];
  return { intensity, ridge, name: intensity < ridge ? "memory" : "compute" };
}
