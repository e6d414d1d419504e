// Making elements. Text only ever becomes text nodes and attribute values, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return setChildren(element, children);
}

// As in the text report, characters that would hide, or turn the text after them, show as \xNN.
function visible(text) {
  const escape = (byte) => `\\x${byte.toString(16).padStart(2, "0")}`;
  return text.replace(/(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    Array.from(new TextEncoder().encode(character), escape).join(""),
  );
}

// Children may be nested in arrays, and those that are false, null or undefined are left out.
function setChildren(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false)
      element.append(typeof child === "string" ? visible(child) : child);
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

// What should stay where it is while things above it change their height.
function anchorOnScreen(focused) {
  return [focused, ...document.querySelectorAll("main [id]")]
    .map((element) => ({ id: element.id, top: element.getBoundingClientRect().top }))
    .find(({ id, top }) => id && top >= 0 && top < innerHeight);
}

// Returns a function that finds the element's like, once it has been replaced. A link has no id, so
// it goes by its address, within the nearest element that has one.
function successorFinder(element) {
  const [home, href] = [element.closest("[id]")?.id, element.getAttribute("href")];
  const selector = `[href="${CSS.escape(href ?? "")}"]`;
  return () => (element.id ? byId(element.id) : byId(home)?.querySelector(selector));
}

// Runs `change`, which replaces elements, and hands focus, caret and scrolling on.
function keepingPlace(change) {
  const focused = /** @type {any} */ (document.activeElement);
  const { selectionStart, selectionEnd } = focused;
  const findSuccessor = successorFinder(focused);
  const { scrollX, scrollY } = window;
  const anchor = scrollY > 0 && anchorOnScreen(focused);
  const scrolled = [...document.querySelectorAll(".scroll[id]")].map((box) => ({
    id: box.id,
    left: box.scrollLeft,
    top: box.scrollTop,
  }));

  change();
  for (const { id, left, top } of scrolled) if (left || top) byId(id)?.scrollTo(left, top);
  if (!focused.isConnected) {
    const successor = /** @type {any} */ (findSuccessor());
    successor?.focus({ preventScroll: true });
    if (selectionStart != null) successor?.setSelectionRange(selectionStart, selectionEnd);
  }
  const moved = anchor && byId(anchor.id)?.getBoundingClientRect();
  if (moved) window.scrollBy(0, moved.top - anchor.top);
  else window.scrollTo(scrollX, scrollY);
}
