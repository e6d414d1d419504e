// What a reader should know before trusting a ranking, from the gravest down.

// `holds` says whether it applies to a ranking, and `why` tells of that one. `all` tells of many.
const CAVEATS = [
  {
    tone: "bad",
    name: "no winner",
    holds: (ranking) => !ranking.best && !ranking.provisional,
    why: ({ failure }) =>
      failure ? `This shape failed: ${failure.split("\n")[0]}` : "No instance has passed.",
    all: "without a winner, left out of the totals",
  },
  {
    tone: "bad",
    name: "slower",
    holds: (ranking) => ranking.standing === "slower",
    why: ({ gain, baseline }) => `The baseline ${baseline.name} is ${gainText(1 / gain)} as fast.`,
    all: "slower than the baseline",
    aside: (ranking) => gainText(ranking.gain),
  },
  {
    tone: "bad",
    name: "too fast",
    holds: (ranking) => ranking.best?.flagged,
    why: () =>
      "The device's peak rates rule this time out. Check the kernel, and the family's flops " +
      "and bytes.",
    all: "with a time that the device's peak rates rule out",
  },
  {
    tone: "warn",
    name: "unfinished",
    holds: (ranking) => !ranking.best && ranking.provisional,
    why: (ranking) => `No instance has passed so far: ${ranking.provisional}.`,
    all: "without a winner so far, left out of the totals",
  },
  {
    tone: "warn",
    name: "provisional",
    holds: (ranking) => ranking.best && ranking.provisional,
    why: (ranking) => `The order may yet change: ${ranking.provisional}.`,
    all: "provisional, so the best may yet change",
  },
  {
    tone: "warn",
    name: "noisy",
    holds: (ranking) => ranking.noisy,
    why: (ranking) =>
      "The device was shared, noisy or throttled. The winner's interval spans " +
      `${shareText(ranking.noise)} of its time, so the order of close times may not hold.`,
    all: "timed on a noisy or throttled device, so the order of close times may not hold",
  },
  {
    tone: "warn",
    name: "baseline absent",
    holds: (ranking) => ranking.best && ranking.standing === "absent",
    why: () => "There is no time to compare the winner's with.",
    all: "where no baseline could be timed",
  },
  {
    tone: "warn",
    name: "no reference",
    holds: (ranking) => ranking.best && ranking.verification === "agreement",
    why: ({ counts: { ok, wrong } }) =>
      `It was checked by agreement among instances: ${countText(ok)} of ` +
      `${countText(ok + wrong)} agreed${ok === 1 ? ", which proves nothing" : ""}.`,
    all: "checked only by agreement among instances",
  },
];

const SHAPES_NAMED = 8;

function caveatsOf(ranking) {
  return CAVEATS.filter((caveat) => caveat.holds(ranking));
}

function rankingNotices(ranking) {
  const title = ({ name }) => `${name[0].toUpperCase()}${name.slice(1)}.`;
  return caveatsOf(ranking).map((caveat) =>
    notice(caveat.tone, title(caveat), caveat.why(ranking)),
  );
}

// Names every shape that each caveat applies to, the costliest first.
function modelNotices(model) {
  return CAVEATS.map((caveat, number) => {
    const rankings = model.rankings.filter(caveat.holds);
    const id = `caveat-${model.number}-${number}`;
    const state = memory(id, { isWhole: false });
    const list = html("ul", { class: "names" });
    const item = (each) =>
      html("li", {}, shapeLink(each), caveat.aside && ` ${caveat.aside(each)}`);
    const onclick = () => {
      state.isWhole = !state.isWhole;
      keepingPlace(draw);
    };
    const draw = () => {
      const rest = rankings.length - SHAPES_NAMED;
      const more = state.isWhole ? "Show fewer" : `Show ${countText(rest)} more`;
      setChildren(
        list,
        rankings.slice(0, state.isWhole ? undefined : SHAPES_NAMED).map(item),
        rest > 0 && html("li", {}, html("button", { id, onclick }, more)),
      );
    };
    if (!rankings.length) return null;
    rankings.sort((a, b) => (b.weighted.share ?? 0) - (a.weighted.share ?? 0));
    draw();
    return notice(caveat.tone, counted(rankings.length, "shape"), `${caveat.all}:`, list);
  });
}
