// What each value of a parameter does to the time, over one ranking or many of a sweep.

// Slowdowns are kept as whole steps of 0.01%, from 1/e up, so that they sort with their instance.
const STEPS = 1e4;
const INSTANCES = 2 ** 32;

// Every ranked result, from the least slowdown up.
function sortedSlowdowns(rankings) {
  const keys = new Float64Array(sumOf(rankings.map(rankedCount)));
  let at = 0;

  for (const ranking of rankings) {
    const { instance, time } = ranking.rows;
    for (let row = 0, count = rankedCount(ranking); row < count; row++) {
      const step = Math.round(STEPS * (Math.log(time[row] / time[0]) + 1));
      keys[at++] = (step > 0 ? step : 0) * INSTANCES + instance[row];
    }
  }
  keys.sort();
  return {
    instance: new Uint32Array(keys),
    ratioAt: (i) => Math.exp(Math.floor(keys[i] / INSTANCES) / STEPS - 1),
  };
}

function tallyRanking(effects, places, ranking) {
  const { instance, status } = ranking.rows;
  const ranked = rankedCount(ranking);

  for (let row = 0; row < ranking.count; row++) {
    const effect = effects[places[instance[row]]];

    effect.tried++;
    effect.failed += Number(isFault(status[row]));
    if (row >= ranked) continue;
    effect.passed++;
    if (effect.lastSeen === ranking) continue;
    effect.lastSeen = ranking;
    effect.shapes++;
    effect.wins += Number(row === 0);
    effect.logSum += Math.log(slowdown(ranking, row));
  }
}

function findQuartiles(effects, places, sorted) {
  for (let i = 0; i < sorted.instance.length; i++) {
    const effect = effects[places[sorted.instance[i]]];
    const { quartiles } = effect;

    effect.walked++;
    while (quartiles.length < 3 && 4 * effect.walked >= effect.passed * (quartiles.length + 1)) {
      quartiles.push(sorted.ratioAt(i));
    }
  }
}

// For each varied parameter, the values that were only `unsupported`, and the `effects` of the
// others that were tried. `best` is the slowdown of the best instance with the value, in geometric
// mean over the `shapes` where one passed. `rankings` must all have winners.
function parameterEffects(sweep, rankings) {
  const sorted = sortedSlowdowns(rankings);

  return variedParameters(sweep).map(({ name, values, places }) => {
    const counts = { tried: 0, failed: 0, passed: 0, shapes: 0, wins: 0, logSum: 0, walked: 0 };
    const effects = values.map((value) => ({ value, ...counts, quartiles: [], lastSeen: null }));

    for (const ranking of rankings) tallyRanking(effects, places, ranking);
    findQuartiles(effects, places, sorted);
    const tried = effects
      .filter((effect) => effect.tried)
      .map((effect) => ({
        ...effect,
        best: effect.shapes ? Math.exp(effect.logSum / effect.shapes) : null,
      }));
    return {
      name,
      effects: tried.filter((effect) => effect.passed || effect.failed),
      unsupported: tried
        .filter((effect) => !effect.passed && !effect.failed)
        .map((effect) => effect.value),
      spread: mostOf(tried.map((effect) => effect.best ?? 1)),
    };
  });
}
