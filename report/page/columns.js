// Reading the page's data. report/html_block.h describes it.

const DIGITS = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => {
  DIGITS[digit.charCodeAt(0)] = value;
});

function readBlock(source, kind, number = 0) {
  return JSON.parse(source.getElementById(`${kind}-${number}`).textContent);
}

// Fills the typed array `values`, and returns it.
function readColumn(text, values) {
  let at = 0;
  const next = () => {
    let number = 0;
    for (let scale = 1, digit = 32; digit >= 32; scale *= 32) {
      digit = DIGITS[text.charCodeAt(at++)];
      number += (digit & 31) * scale;
    }
    return number;
  };
  for (let count = 0, last = 0; at < text.length; ) {
    const step = next();
    if (step) values[count++] = last += step % 2 ? -(step + 1) / 2 : step / 2;
    else values.fill(last, count, (count += next() + 1));
  }
  return values;
}

// Floats, whose bits were kept less those of `base`.
function readReals(text, count, base) {
  const bits = readColumn(text, new Uint32Array(count));
  if (base) new Uint32Array(base.buffer).forEach((other, i) => (bits[i] += other));
  return new Float32Array(bits.buffer);
}

// Gives `object` properties that are made on first use.
function lazily(object, makers) {
  for (const [name, make] of Object.entries(makers)) {
    Object.defineProperty(object, name, {
      configurable: true,
      get: () => Object.defineProperty(object, name, { value: make() })[name],
    });
  }
  return object;
}
