// Where the reader is: the view and the shape are in the address, and the rest is remembered.

const remembered = new Map();

// An object that outlives the elements which show it.
function memory(key, initial) {
  if (!remembered.has(key)) remembered.set(key, initial);
  return remembered.get(key);
}

function currentPlace() {
  const given = new URLSearchParams(location.hash.slice(1));
  const { rankings } = report;
  const costliest = (a, b) => ((b.weighted.share ?? 0) > (a.weighted.share ?? 0) ? b : a);

  const withKey = (key) => rankings.find((ranking) => ranking.key === key);
  // With no shape in the address, new results must not change the one that is shown.
  const last = memory("shape", { key: null });
  const ranking =
    withKey(given.get("shape")) ?? withKey(last.key) ?? rankings.reduce(costliest, rankings[0]);

  last.key = ranking?.key;
  return {
    view: given.get("view"),
    ranking,
    // An instance's index: the row to open.
    instance: given.get("instance"),
  };
}

function addressOf(view, ranking, instance) {
  const parts = new URLSearchParams({ view });
  if (ranking) parts.set("shape", ranking.key);
  if (instance != null) parts.set("instance", String(instanceIndex(ranking.sweep, instance)));
  return `#${parts}`;
}

function shapeLink(ranking, instance) {
  return html("a", { href: addressOf("ranking", ranking, instance) }, shapeTitle(ranking));
}

// A labelled list of [value, text] pairs. `choose` gets the value.
function picker(id, label, choices, chosen, choose) {
  const options = choices.map(([value, text], i) =>
    html("option", { value: i, selected: value === chosen }, text),
  );
  const onchange = (event) => choose(choices[event.target.value][0]);
  return html("label", { class: "picker" }, label, html("select", { id, onchange }, options));
}

function sweepPicker(view, { sweep }) {
  const choices = report.sweeps.map((each) => [each, sweepTitle(each)]);
  const choose = (chosen) => (location.hash = addressOf(view, chosen.rankings[0]));
  return choices.length > 1 && picker("sweep", "Sweep", choices, sweep, choose);
}

function shapePicker(view, ranking) {
  const choices = ranking.sweep.rankings.map((each) => [each, each.label]);
  const choose = (chosen) => (location.hash = addressOf(view, chosen));
  return choices.length > 1 && picker("shape", "Shape", choices, ranking, choose);
}
