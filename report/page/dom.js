// Making elements. Text only ever becomes text nodes and attribute values, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return setChildren(element, children);
}

// Children may be nested in arrays, and those that are false, null or undefined are left out.
function setChildren(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

// Runs `change`, which replaces elements, and hands focus, caret and scrolling on by their ids.
function keepingPlace(change) {
  const focused = /** @type {any} */ (document.activeElement);
  const { id, selectionStart, selectionEnd } = focused;
  const { scrollX, scrollY } = window;
  const scrolled = [...document.querySelectorAll(".scroll[id]")].map((box) => ({
    id: box.id,
    left: box.scrollLeft,
    top: box.scrollTop,
  }));

  change();
  for (const { id, left, top } of scrolled) if (left || top) byId(id)?.scrollTo(left, top);
  if (id && !focused.isConnected) {
    const successor = /** @type {any} */ (byId(id));
    successor?.focus({ preventScroll: true });
    if (selectionStart != null) successor?.setSelectionRange(selectionStart, selectionEnd);
  }
  window.scrollTo(scrollX, scrollY);
}
