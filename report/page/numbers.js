// Arithmetic, and numbers as people read them.

function range(count) {
  const numbers = new Array(count);
  for (let i = 0; i < count; i++) numbers[i] = i;
  return numbers;
}

function sumOf(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0);
}

function mostOf(numbers, floor = -Infinity) {
  return numbers.reduce((most, number) => (number > most ? number : most), floor);
}

function leastOf(numbers, ceiling = Infinity) {
  return numbers.reduce((least, number) => (number < least ? number : least), ceiling);
}

function clamp(number, least, most) {
  return Math.max(least, Math.min(most, number));
}

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

function countText(count) {
  return GROUPED.format(count);
}

function counted(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function digitsText(number, digits = 3) {
  return number >= 10 ** (digits - 1) ? countText(Math.round(number)) : number.toPrecision(digits);
}

// In the unit that suits `likeUs`, so that the times of one table can share it.
function timeText(us, likeUs = us) {
  const unit = Number(likeUs >= 1e3) + Number(likeUs >= 1e6);
  return `${digitsText(us / 1e3 ** unit, 4)}\u00a0${["µs", "ms", "s"][unit]}`;
}

function spanText(seconds, likeSeconds = seconds) {
  if (likeSeconds < 120) return `${Number(seconds.toPrecision(3))}\u00a0s`;
  const [size, unit] = likeSeconds < 7200 ? [60, "min"] : [3600, "h"];
  return `${Number((seconds / size).toFixed(1))}\u00a0${unit}`;
}

function dateText(time) {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

function shareText(share) {
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

function gainText(gain) {
  return `${gain.toFixed(2)}×`;
}

// A time over the winner's: "+3.2%", or "2.4×".
function slowdownText(ratio) {
  if (ratio >= 2) return `${digitsText(ratio, 2)}×`;
  const percent = (100 * Math.abs(ratio - 1)).toFixed(1);
  return `${ratio < 1 && Number(percent) ? "−" : "+"}${percent}%`;
}

function settingsText(settings) {
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}
