// The page's frame: its heading, and the view that the address names.

// As readReport gives it. A live page replaces it.
let report;

// Each view is given the current place, and returns its elements.
const VIEWS = new Map([
  ["summary", { title: "Summary", make: summaryView }],
  ["ranking", { title: "Rankings", make: rankingView }],
  ["parameters", { title: "Parameters", make: parametersView }],
  ["heatmap", { title: "Heat map", make: heatMapView }],
  ["roofline", { title: "Roofline", make: rooflineView }],
  ["failures", { title: "Failures", make: failuresView }],
  ["workers", { title: "Workers", make: workersView }],
  ["provenance", { title: "Provenance", make: provenanceView }],
]);

function drawPage(isArrival = false) {
  const place = { ...currentPlace(), isArrival };
  const current = VIEWS.has(place.view) ? place.view : "summary";
  const path = report.campaign?.path ?? "";
  const links = [...VIEWS].map(([name, { title }]) => {
    const href = addressOf(name, place.ranking);
    return html(
      "a",
      { id: `view-${name}`, href, "aria-current": name === current && "page" },
      title,
    );
  });

  document.title = [VIEWS.get(current).title, path, "ksweep"].filter(Boolean).join(" · ");
  keepingPlace(() => {
    setChildren(byId("campaign"), path);
    setChildren(byId("views"), links);
    setChildren(
      byId("main"),
      place.ranking ? VIEWS.get(current).make(place) : section("There are no rankings yet."),
    );
  });
}

function followAddress() {
  const main = byId("main");

  drawPage(true);
  window.scrollTo(0, 0);
  const opener = /** @type {any} */ (main.querySelector("[aria-expanded=true]"));

  if (opener && currentPlace().instance) {
    opener.scrollIntoView({ block: "center" });
    opener.focus();
  }
}

function start() {
  const main = byId("main");
  let width = main.clientWidth;

  report = readReport(document);
  startTheme();
  byId("skip").addEventListener("click", () => main.focus());
  addEventListener("hashchange", () => {
    followAddress();
    if (document.activeElement === document.body) main.focus({ preventScroll: true });
  });
  // Charts are drawn to the pixel, so that their text keeps its size.
  addEventListener("resize", () => {
    if (main.clientWidth !== width && main.querySelector(".chart")) drawPage();
    width = main.clientWidth;
  });
  followAddress();
  if (report.edition) followCoordinator();
}
