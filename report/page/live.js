// A live page: the coordinator's progress, and each new edition of the results.

const ASK_EVERY_MS = 1000;

// Gives null if there is no good answer.
function request(path, responseType) {
  return new Promise((resolve) => {
    // Unlike fetch, this parses a document, and runs nothing in it.
    const asking = Object.assign(new XMLHttpRequest(), { responseType });
    asking.onloadend = () => resolve(asking.status === 200 ? asking.response : null);
    asking.open("GET", path);
    asking.send();
  });
}

function showProgress(tone, state, text, progress) {
  const meter = progress?.planned > 0 && { max: progress.planned, value: progress.results };

  byId("live").hidden = false;
  setChildren(
    byId("live"),
    badge(tone, state),
    meter && html("progress", { ...meter, "aria-label": "Results" }),
    html("span", {}, text),
  );
}

// Replacing the page would end a selection, or close a list of choices.
function isReaderBusy() {
  return isSelecting() || document.activeElement.matches(":is(select:open)");
}

async function fetchEdition() {
  const page = await request("./", "document");

  if (!page) return;
  report = readReport(page);
  drawPage();
}

// Returns whether there may be more to come.
async function refresh() {
  const progress = await request("progress", "json");

  if (!progress) {
    const text =
      "The run has stopped, or is out of reach. Its store may hold later results than these.";
    showProgress("warn", "Offline", text);
  } else if (progress.problem) {
    showProgress("bad", "Stale", `The page cannot be written: ${progress.problem}`);
  } else {
    if (progress.edition !== report.edition && (progress.has_ended || !isReaderBusy()))
      await fetchEdition();
    if (progress.has_ended && progress.edition === report.edition) {
      showProgress("plain", "Ended", progress.text, progress);
      return false;
    }
    showProgress("good", "Live", progress.text, progress);
  }
  return true;
}

async function followCoordinator() {
  if (document.hidden || (await refresh())) setTimeout(followCoordinator, ASK_EVERY_MS);
}
