// One ranking's winner, and why it won.

const CHOICES_SHOWN = 8;

// For each varied parameter, the best row that has another value than the winner.
function winnerChoices(ranking) {
  const { instance } = ranking.rows;
  const ranked = instance.subarray(0, rankedCount(ranking));

  return variedParameters(ranking.sweep)
    .map(({ name, values, places }) => {
      const row = ranked.findIndex((other) => places[other] !== places[instance[0]]);
      const [value, rival] = [0, row].map((each) => values[places[instance[each]]]);
      return { name, value, rival, row, cost: row < 0 ? 0 : slowdown(ranking, row) };
    })
    .sort((a, b) => b.cost - a.cost);
}

function isWinnerTie(ranking, row) {
  return row <= ranking.ties;
}

function choicesTable(ranking, all) {
  const choices = all.filter((choice) => choice.row >= 0);
  const widest = mostOf(
    choices.map((choice) => choice.cost - 1),
    0.05,
  );
  const line = ({ name, value, rival, row, cost }) => {
    const isTie = isWinnerTie(ranking, row);
    const figure = isTie ? "tied" : slowdownText(cost);
    const href = addressOf("ranking", ranking, ranking.rows.instance[row]);
    return html(
      "tr",
      {},
      html("th", { scope: "row", class: "choice" }, `${name}=`, html("b", {}, value)),
      html("td", { class: "parameter" }, html("a", { href }, rival)),
      html(
        "td",
        { class: "gauge" },
        html("span", { class: "figure" }, figure),
        track(!isTie && cost > 1 && bar(0, (cost - 1) / widest)),
      ),
    );
  };
  const headings = ["Its choice", "Next best", "Time without it"];
  const head = html(
    "tr",
    {},
    headings.map((title) => html("th", { scope: "col" }, title)),
  );
  const listed = (words, some) =>
    some.length > 0 &&
    note(words, code(some.map(({ name, value }) => `${name}=${value}`).join(" ")));

  return card(
    "What each choice is worth",
    note("The best instance with any other value, against the winner."),
    scroller(
      `choices-${ranking.key}`,
      "What each choice is worth",
      html(
        "table",
        {},
        html("thead", {}, head),
        html("tbody", {}, choices.slice(0, CHOICES_SHOWN).map(line)),
      ),
    ),
    listed("Worth less: ", choices.slice(CHOICES_SHOWN)),
    listed(
      "No other value passed: ",
      all.filter((choice) => choice.row < 0),
    ),
  );
}

function marginText(ranking) {
  const { ties } = ranking;
  const { instance } = ranking.rows;
  const next = ties + 1;
  const tied = ties ? `The finals could not tell it from ${counted(ties, "other")}. ` : "";
  if (next >= rankedCount(ranking)) return `${tied}No other instance passed.`;

  const changes = variedParameters(ranking.sweep)
    .filter(({ places }) => places[instance[next]] !== places[instance[0]])
    .map(({ name, values, places }) => `${name}=${values[places[instance[next]]]}`);
  const ratio = slowdown(ranking, next);
  const outside = ratio < 1 ? ", but was timed outside the finals" : "";
  return [
    `${tied}The next, with `,
    code(changes.join(" ")),
    `, is at ${slowdownText(ratio)}${outside}.`,
  ];
}

function limitText(ranking) {
  const { tflops, gbps, peak_share: share } = ranking.best;
  const limit = limitOf(ranking);
  const rates = [tflops && `${digitsText(tflops)} TFLOP/s`, gbps && `${digitsText(gbps)} GB/s`];
  const reached = rates.filter(Boolean).join(" and ");

  return [
    reached && `${reached}${share ? `: ${shareText(share)} of the peak` : ""}.`,
    limit &&
      ` At ${digitsText(limit.intensity)} FLOP per byte, with the ridge at ` +
        `${digitsText(limit.ridge)}, ${limit.name} sets the limit.`,
  ]
    .filter(Boolean)
    .join("");
}

function fieldText(ranking) {
  const { space, counts, left_out: leftOut } = ranking;
  const count = ranking.count - leftOut;
  const whole = space > count || ranking.is_vast ? ` of ${spaceText(ranking)}` : "";
  const tried = `${countText(count)} tried${whole}`;
  const refused = counts.unsupported - leftOut;
  const unsupported = refused ? `, ${countText(refused)} unsupported` : "";
  const more = leftOut ? ` The family left out ${countText(leftOut)} for this shape.` : "";
  const middle = counts.ok > 2 && slowdown(ranking, counts.ok >> 1);
  const median = middle ? ` The median one is at ${slowdownText(middle)}.` : "";
  return `${tried}${unsupported}, and ${countText(counts.ok)} passed.${median}${more}`;
}

function baselineText({ name, status, reason, time_us: us, tied }, { best }) {
  if (status !== "ok") return [code(name), ` is absent (${status}): ${reason}`];
  const verdict = tied
    ? "The finals could not tell it from the winner."
    : `The gain is ${gainText(us / best.time_us)}.`;
  return [code(name), ` takes ${timeText(us)}. ${verdict}`];
}

function baselineFact(baseline, ranking) {
  const id = `baseline-${ranking.key}${baseline.instance}`;
  return [
    baselineText(baseline, ranking),
    baseline.reproduce && disclosure(id, "Its command", command(`${id}-copy`, baseline.reproduce)),
  ];
}

function winnerCard(ranking) {
  const { best } = ranking;
  const origin =
    ranking.verification === "recorded"
      ? "replayed from a record"
      : `with the interval ${intervalText(best.low_us, best.high_us)}`;

  return card(
    ranking.provisional ? "Best so far" : "Winner",
    html("p", { class: "winner" }, instanceName(ranking.winner)),
    facts([
      ["Time", `${timeText(best.time_us)}, ${origin}.`],
      ...ranking.baselines.map((baseline) => ["Baseline", baselineFact(baseline, ranking)]),
      ["Margin", marginText(ranking)],
      ["Rate", limitText(ranking)],
      ["Instances", fieldText(ranking)],
      ["Resources", resourcesText(ranking.rows, 0)],
    ]),
    reproduction(`winner-${ranking.key}`, ranking, 0),
  );
}

function verdictTitle(ranking) {
  const { best, gain, standing, provisional } = ranking;
  if (!best) return `There is no winner${provisional ? " yet" : ""}.`;
  const takes = `The ${provisional ? "best so far" : "winner"} takes ${timeText(best.time_us)}`;
  if (!gain) return `${takes}.`;
  if (standing === "tied") return `${takes}, level with ${baselineTitle([ranking])}.`;
  return [`${takes}, at `, speedPhrase(gain, [ranking]), "."];
}

function verdict(ranking, withLink) {
  const { sweep } = ranking;
  const choices = ranking.best ? winnerChoices(ranking) : [];

  return html(
    "section",
    {},
    html("p", { class: "eyebrow" }, `${sweep.title}: ${ranking.label} on ${sweep.model.title}`),
    html("h2", { class: "answer" }, verdictTitle(ranking)),
    rankingNotices(ranking),
    ranking.best &&
      html(
        "div",
        { class: "pair" },
        winnerCard(ranking),
        rankedCount(ranking) > 1 && choicesTable(ranking, choices),
      ),
    withLink &&
      html("p", {}, html("a", { href: addressOf("ranking", ranking) }, "See every result")),
  );
}
