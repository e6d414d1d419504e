// A live page: the coordinator's progress, and each new edition of the results.

const ASK_EVERY_MS = 1000;

function request(path, responseType) {
  return new Promise((resolve, reject) => {
    // Unlike fetch, this parses a document, and runs nothing in it.
    const asking = Object.assign(new XMLHttpRequest(), { responseType, onerror: reject });
    asking.onload = () => (asking.status === 200 ? resolve(asking.response) : reject());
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

// Returns whether there may be more to come.
async function refresh() {
  const progress = await request("progress", "json");

  if (progress.problem) {
    showProgress("bad", "Stale", `The page cannot be written: ${progress.problem}`);
    return true;
  }
  if (progress.edition !== report.edition && (progress.has_ended || !isReaderBusy())) {
    report = readReport(await request("./", "document"));
    drawPage();
  }
  if (progress.has_ended) showProgress("plain", "Ended", progress.text, progress);
  else showProgress("good", "Live", progress.text, progress);
  return !progress.has_ended;
}

async function followCoordinator() {
  try {
    if (!document.hidden && !(await refresh())) return;
  } catch {
    const text = "The coordinator does not answer. These are the last results that it gave.";
    showProgress("warn", "Offline", text);
  }
  setTimeout(followCoordinator, ASK_EVERY_MS);
}
