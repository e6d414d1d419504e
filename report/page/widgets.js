// Small parts that several views use.

function section(title, lead, ...children) {
  const intro = lead && html("p", { class: "lead" }, lead);
  return html("section", {}, html("h2", {}, title), intro, children);
}

function card(title, ...children) {
  return html("div", { class: "card" }, html("h3", {}, title), children);
}

function controls(...children) {
  return children.some(Boolean) && html("div", { class: "toolbar" }, children);
}

function note(...children) {
  return html("p", { class: "note" }, children);
}

// `tone` is good, warn, bad or plain.
function badge(tone, text) {
  return html("span", { class: `badge ${tone}` }, text);
}

function statusBadge(status) {
  return badge(isFault(status) ? "bad" : "plain", report.statuses[status]);
}

function notice(tone, title, ...children) {
  return html("div", { class: `notice ${tone}` }, html("strong", {}, title), " ", children);
}

// Pairs with no value are left out.
function facts(pairs) {
  const entry = ([name, value]) => [html("dt", {}, name), html("dd", {}, value)];
  return html("dl", { class: "facts" }, pairs.filter(([, value]) => value).map(entry));
}

function code(text) {
  return text && html("code", {}, text);
}

// It may break after an underscore.
function instanceName(name) {
  return html(
    "code",
    {},
    name.split(/(?<=_)/).map((piece) => [piece, html("wbr")]),
  );
}

// "1.07× the speed of cuBLASLt".
function speedPhrase(gain, rankings) {
  const figure = html("em", { class: gain < 1 && "loss" }, gainText(gain));
  return [figure, ` the speed of ${baselineTitle(rankings)}`];
}

function disclosure(id, title, content) {
  const state = memory(id, { open: false });
  const ontoggle = ({ target }) => (state.open = target.open);
  return html("details", { open: state.open, ontoggle }, html("summary", { id }, title), content);
}

// Wide content scrolls by itself, also by keyboard.
function scroller(id, label, ...children) {
  const attributes = { id, class: "scroll", role: "group", "aria-label": label, tabindex: 0 };
  return html("div", attributes, children);
}

// A bar from `from` to `to`, as shares of its track.
function bar(from, to, kind = "") {
  const [left, right] = [Math.min(from, to), Math.max(from, to)].map((end) => clamp(end, 0, 1));
  const style = { left: `${100 * left}%`, width: `${100 * (right - left)}%` };
  return html("span", { class: `bar ${kind}`, style });
}

function track(...bars) {
  return html("span", { class: "track", "aria-hidden": "true" }, bars);
}

function legend(entries) {
  const entry = ([kind, text]) => html("li", {}, html("span", { class: `key ${kind}` }), text);
  return html(
    "ul",
    { class: "legend", "aria-label": "Legend" },
    entries.filter(Boolean).map(entry),
  );
}

function command(id, text) {
  const shown = html("code", {}, text);
  const onclick = async ({ target }) => {
    getSelection().selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected";
    }
  };
  return html("div", { class: "command" }, shown, html("button", { id, onclick }, "Copy"));
}

// Steps `state.page` through `count` things, `size` at a time.
function pager(id, state, count, size, redraw) {
  const last = Math.max(0, Math.ceil(count / size) - 1);
  state.page = clamp(state.page, 0, last);
  if (!last) return null;

  // A disabled button would drop the focus.
  const step = (name, page) => {
    const target = clamp(page, 0, last);
    const onclick = () => {
      state.page = target;
      redraw();
    };
    const disabled = String(target === state.page);
    return html("button", { id: `${id}-${name}`, "aria-disabled": disabled, onclick }, name);
  };
  const [first, end] = [state.page * size + 1, Math.min(count, (state.page + 1) * size)];
  const shown = first === end ? countText(first) : `${countText(first)}–${countText(end)}`;
  return html(
    "div",
    { class: "pager" },
    [step("First", 0), step("Previous", state.page - 1)],
    html("span", {}, `${shown} of ${countText(count)}`),
    [step("Next", state.page + 1), step("Last", last)],
  );
}
