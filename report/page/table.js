// A table of any length that can be sorted, filtered and paged, and whose rows may open.
//
// Rows are numbers from 0 to `count`. A column has an `id`, a `title`, and a `value(row)` to sort
// and filter by, null where there is none; and perhaps a `cell(row)` to show, a `kind` for styles,
// and `descending` if its largest values come first.

const PAGE_ROWS = 25;
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

function compareValues(a, b) {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return NATURAL_ORDER.compare(String(a), String(b));
}

// Rows with no value come last either way, and equal ones keep their order.
function sortRows(rows, column, descending) {
  const values = rows.map((row) => column.value(row));
  const compare = (a, b) => {
    const [left, right] = [values[a], values[b]];
    if (left == null || right == null) return Number(left == null) - Number(right == null);
    return descending ? compareValues(right, left) : compareValues(left, right);
  };
  return range(rows.length)
    .sort(compare)
    .map((at) => rows[at]);
}

class DataTable {
  // `spec` has an `id`, a `label`, a `count`, `columns` and `textOf(row)` for the filter's words;
  // and perhaps an `example` of a filter, more `fields` for it, the id of the column to `sort` by,
  // `classOf(row)`, and `detail(row)` with a `keyOf(row)` that new results do not change.
  constructor(spec) {
    const first = spec.columns.find((column) => column.id === spec.sort);

    this.spec = spec;
    this.state = memory(spec.memoryKey ?? spec.id, {
      filter: "",
      sort: first && this.sortKey(first),
      descending: first?.descending,
      page: 0,
      open: null,
    });
    this.tally = html("span", { class: "note", role: "status" });
    this.box = scroller(`${spec.id}-box`, spec.label);
    this.foot = html("div");
    const filter = filterBox(`${spec.id}-filter`, this.state, spec.example, () => this.update());
    const hasFilter = this.state.filter || (spec.hasFilter ?? spec.count > 5);
    const tools = hasFilter ? controls(filter, this.tally) : null;
    this.element = html("div", { id: spec.id, class: "table" }, tools, this.box, this.foot);
    this.select();
    this.draw();
  }

  // A parameter may have the name of another column.
  sortKey(column) {
    return column.kind === "parameter" ? `parameter-${column.id}` : column.id;
  }

  select() {
    const { count, columns, fields = [], textOf } = this.spec;
    const column = columns.find((each) => this.sortKey(each) === this.state.sort);
    const parameters = columns.filter((each) => each.kind === "parameter");
    const all = [...parameters, ...fields, ...columns].filter((field) => field.value);
    const rows = filterRows(count, this.state.filter, all, textOf);

    this.rows = column ? sortRows(rows, column, this.state.descending) : rows;
    this.tally.textContent =
      rows.length < count ? `${countText(rows.length)} of ${counted(count, "row")}` : "";
  }

  update() {
    this.select();
    this.redraw();
  }

  redraw() {
    keepingPlace(() => this.draw());
  }

  // Opens a row, and turns to its page.
  reveal(row) {
    if (!this.rows.includes(row)) {
      this.state.filter = this.element.querySelector("input").value = "";
      this.select();
    }
    this.state.open = this.spec.keyOf(row);
    this.state.page = Math.floor(this.rows.indexOf(row) / PAGE_ROWS);
    this.draw();
  }

  heading(column) {
    const { state } = this;
    const key = this.sortKey(column);
    const onclick = () => {
      state.descending = state.sort === key ? !state.descending : column.descending;
      Object.assign(state, { sort: key, page: 0 });
      this.update();
    };
    const order = state.sort === key && (state.descending ? "descending" : "ascending");
    const id = `${this.spec.id}-sort-${key}`;
    const title = column.value ? html("button", { id, onclick }, column.title) : column.title;
    return html("th", { scope: "col", class: column.kind, "aria-sort": order }, title);
  }

  line(row) {
    const { id, columns, detail, keyOf, classOf } = this.spec;
    const cells = columns.map((column) => {
      const content = (column.cell ?? column.value)(row);
      return html("td", { class: column.kind }, content ?? "–");
    });
    if (!detail) return html("tr", { class: classOf?.(row) }, cells);

    const key = keyOf(row);
    const isOpen = key === this.state.open;
    const onclick = ({ target }) => {
      if (target.closest("a") || (target.tagName !== "BUTTON" && isSelecting())) return;
      this.state.open = isOpen ? null : key;
      this.redraw();
    };
    const opener = html("button", {
      id: `${id}-open-${key}`,
      "aria-label": "Details",
      "aria-expanded": String(isOpen),
    });
    const classes = `opens ${classOf?.(row) ?? ""}`;
    const content =
      isOpen &&
      html(
        "div",
        {},
        detail(row, () => this.redraw()),
      );
    return [
      html("tr", { class: classes, onclick }, html("td", { class: "opener" }, opener), cells),
      isOpen && html("tr", { class: "detail" }, html("td", { colspan: cells.length + 1 }, content)),
    ];
  }

  draw() {
    const { id, label, columns, detail } = this.spec;
    setChildren(
      this.foot,
      pager(id, this.state, this.rows.length, PAGE_ROWS, () => this.redraw()),
    );

    const shown = this.rows.slice(this.state.page * PAGE_ROWS, (this.state.page + 1) * PAGE_ROWS);
    const headings = columns.map((column) => this.heading(column));
    const head = html("thead", {}, html("tr", {}, detail && html("td"), headings));
    const body = html(
      "tbody",
      {},
      shown.map((row) => this.line(row)),
    );
    setChildren(
      this.box,
      html("table", { "aria-label": label }, head, body),
      !shown.length && html("p", { class: "empty" }, "No row matches."),
    );
  }
}

function isSelecting() {
  return String(getSelection()) !== "";
}

// The same over the items of a list: the functions in `spec` get an item in place of a row.
function listTable(items, spec) {
  const byRow = (use) => use && ((row, ...more) => use(items[row], ...more));
  const adapt = (column) => ({ ...column, value: byRow(column.value), cell: byRow(column.cell) });

  return new DataTable({
    ...spec,
    count: items.length,
    columns: spec.columns.filter(Boolean).map(adapt),
    fields: spec.fields?.map(adapt),
    textOf: byRow(spec.textOf),
    classOf: byRow(spec.classOf),
    keyOf: byRow(spec.keyOf),
    detail: byRow(spec.detail),
  });
}
