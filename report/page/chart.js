// What the charts share: logarithmic axes, and a cursor that follows the pointer or the keys.

// Maps `least` to `from` and `most` to `to`.
function logScale(least, most, from, to) {
  return (value) => from + ((to - from) * Math.log(value / least)) / Math.log(most / least);
}

// Powers of ten, and their multiples by 2 and 5 if `pixels` leaves room for them.
function logTicks(least, most, pixels) {
  const first = Math.floor(Math.log10(least));
  const multiples = pixels / Math.log10(most / least) > 160 ? [1, 2, 5] : [1];

  return range(Math.floor(Math.log10(most)) - first + 1)
    .flatMap((i) => multiples.map((multiple) => Number(`${multiple}e${first + i}`)))
    .filter((tick) => least <= tick && tick <= most);
}

function rectanglePath(x, y, width, height) {
  return `M${x} ${y}h${width}v${height}h${-width}z`;
}

// Makes a chart explorable, and returns the line that reads out the cursor's mark.
//
// Marks are numbers from 0 to `count`. `marks` has `nearest(x, y)`, `boxOf(mark)` for the cursor,
// `describe(mark)`, `addressOf(mark)` for Enter or a click, and the `columns` in a row of marks.
function explore(chart, label, marks) {
  const state = memory(chart.id, { mark: null });
  const cursor = svg("rect", { class: "cursor", rx: 3, visibility: "hidden" });
  const hint = "Point at a mark, or use the arrow keys. Enter or a click opens it.";
  const readout = html("p", { id: `${chart.id}-readout`, class: "readout", role: "status" }, hint);
  const show = (mark) => {
    if (mark == null || mark < 0 || mark >= marks.count) return false;
    state.mark = mark;
    fill(cursor, { ...marks.boxOf(mark), visibility: "visible" }, []);
    setChildren(readout, marks.describe(mark));
    return true;
  };
  const under = ({ clientX, clientY }) => {
    const { left, top } = chart.getBoundingClientRect();
    return marks.nearest(clientX - left, clientY - top);
  };
  const row = marks.columns ?? -1;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row };
  const onkeydown = (event) => {
    if (event.key === "Enter" && state.mark != null) location.hash = marks.addressOf(state.mark);
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    show(state.mark == null ? 0 : state.mark + steps[event.key]);
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  // A finger cannot hover, so a tap only reads a mark out, with a link.
  const onpointerup = (event) => {
    if (show(under(event)) && event.pointerType === "mouse" && event.button === 0) {
      location.hash = marks.addressOf(state.mark);
    }
  };
  const onpointermove = (event) => show(under(event));
  const attributes = { tabindex: 0, role: "application", "aria-label": label };

  fill(chart, { ...attributes, onkeydown, onpointermove, onpointerup }, [
    ...chart.children,
    cursor,
  ]);
  if (!show(state.mark)) state.mark = null;
  return readout;
}
