// Filtering rows by what the reader types: words to look for, and tests such as stages>=3.

const COMPARISONS = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

// A number where it reads as one, so that 64 comes before 128.
function comparable(value) {
  if (typeof value !== "string") return value;
  return value.trim() && !Number.isNaN(Number(value)) ? Number(value) : value.toLowerCase();
}

function termTest(term, fields, textOf) {
  const [, name, sign, wanted] = /^(\w+)(!=|<=|>=|=|<|>)(.*)$/.exec(term) ?? [];
  const field = fields.find((each) => each.id.toLowerCase() === name);
  if (!field) return (row) => textOf(row).toLowerCase().includes(term);
  if (!wanted) return () => true;

  const choices = wanted.split(",").map(comparable);
  const holds = (row) => {
    const value = comparable(field.value(row));
    const test = (choice) => COMPARISONS[sign](value, choice);
    return value != null && (sign === "!=" ? choices.every(test) : choices.some(test));
  };
  return holds;
}

// The rows, of 0 to `count`, that meet every term. A field has an `id` and a `value(row)`.
function filterRows(count, typed, fields, textOf) {
  const terms =
    typed
      .toLowerCase()
      .replace(/\s*([!<>]?=|[<>,])\s*/g, "$1")
      .match(/\S+/g) ?? [];
  const tests = terms.map((term) => termTest(term, fields, textOf));
  return range(count).filter((row) => tests.every((test) => test(row)));
}

// Edits `state.filter`.
function filterBox(id, state, example, redraw) {
  const oninput = ({ target }) => {
    Object.assign(state, { filter: target.value, page: 0 });
    redraw();
  };
  const attributes = { id, type: "search", value: state.filter, placeholder: example, oninput };
  const box = html("input", { ...attributes, spellcheck: "false", autocapitalize: "off" });
  return html("label", { class: "picker filter" }, "Filter", box);
}

// A field for each varied parameter of the instance that a row is.
function parameterFields(sweep, instanceOf) {
  return variedParameters(sweep).map(({ name, values, places }) => {
    const keys = values.map(comparable);
    return {
      id: name,
      title: name,
      kind: "parameter",
      value: (row) => keys[places[instanceOf(row)]],
      cell: (row) => values[places[instanceOf(row)]],
    };
  });
}

function parameterExample([first]) {
  return first ? `${first.id}=${first.cell(0)}` : "";
}
