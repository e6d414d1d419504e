// Each parameter's effect, on one shape or on all shapes of a sweep.

function effectCard({ name, effects, unsupported }, number, at, shapeCount) {
  const spreadCell = ({ best, quartiles: [lower, median, upper] }) =>
    best &&
    track(
      bar(at(best), at(lower), "whisker"),
      bar(at(lower), at(upper), "box"),
      bar(at(median), at(median), "median"),
      bar(at(best), at(best), "dot finalist"),
    );
  const figure = (id, title, value, format) => {
    const cell = (effect) => (value(effect) == null ? null : format(value(effect), effect));
    return { id, title, kind: "number", value, cell };
  };
  const bestText = (best, { shapes }) => [
    slowdownText(best),
    shapes < shapeCount && html("small", {}, ` on ${countText(shapes)}`),
  ];
  const table = listTable(effects, {
    id: `effects-${number}`,
    label: `The effect of ${name}`,
    hasFilter: effects.length > PAGE_ROWS,
    columns: [
      {
        id: "value",
        title: "Value",
        kind: "parameter",
        value: (e) => comparable(e.value),
        cell: (e) => e.value,
      },
      figure("best", "Best", (effect) => effect.best, bestText),
      { id: "spread", title: "All that passed", kind: "plot", cell: spreadCell },
      figure("median", "Median", (effect) => effect.quartiles[1], slowdownText),
      shapeCount > 1 && figure("wins", "Wins", (effect) => effect.wins, countText),
      figure("passed", "Passed", (effect) => effect.passed, countText),
      effects.some((effect) => effect.failed) &&
        figure("failed", "Failed", (effect) => effect.failed, countText),
    ],
    textOf: (effect) => effect.value,
    classOf: (effect) => (shapeCount === 1 && effect.wins ? "chosen" : ""),
  });
  return card(
    code(name),
    table.element,
    unsupported.length > 0 && note("Left out or unsupported: ", code(unsupported.join(" "))),
  );
}

function effectCards(sweep, rankings) {
  const all = parameterEffects(sweep, rankings).sort((a, b) => b.spread - a.spread);
  const parameters = all.filter(({ effects }) => effects.length > 1);
  const fixed = all
    .filter(({ effects }) => effects.length === 1)
    .map(({ name, effects }) => `${name}=${effects[0].value}`);
  const uppers = parameters.flatMap(({ effects }) => effects.map((each) => each.quartiles[2] ?? 1));
  const most = mostOf(uppers, 1.05);
  const at = logScale(1, most, 0.03, 0.99);

  if (!parameters.length) return note("Only one instance has run.");
  return [
    legend([
      [
        "finalist",
        rankings.length > 1 ? "the best, in geometric mean over the shapes" : "the best",
      ],
      ["box", "the middle half, with the median"],
    ]),
    note(`The plots share a logarithmic scale, from the winner's time to ${slowdownText(most)}.`),
    html(
      "div",
      { class: "cards" },
      parameters.map((each, i) => effectCard(each, i, at, rankings.length)),
    ),
    fixed.length > 0 && note("Every instance that ran has ", code(fixed.join(" "))),
  ];
}

function parametersView({ ranking }) {
  const { sweep } = ranking;
  const state = memory("parameters", { isOverAll: false });
  const rankings = (state.isOverAll ? sweep.rankings : [ranking]).filter((each) => each.best);
  const scopes = [
    [false, "One shape"],
    [true, `All ${counted(sweep.rankings.length, "shape")}`],
  ];
  const choose = (isOverAll) => {
    state.isOverAll = isOverAll;
    drawPage();
  };

  return [
    controls(
      sweepPicker("parameters", ranking),
      sweep.rankings.length > 1 && picker("scope", "Over", scopes, state.isOverAll, choose),
      !state.isOverAll && shapePicker("parameters", ranking),
    ),
    section(
      "Each parameter's effect",
      "The time of the instances with each value, against the winner's. The parameters where a " +
        "wrong value costs most come first.",
      rankings.length ? effectCards(sweep, rankings) : note("There is no winner to compare with."),
    ),
  ];
}
