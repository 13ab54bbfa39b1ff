// Numbers as readers type and paste them. What could mean two things is not read.

const LARGEST = 1e100; // so that no sum overflows
const DECIMAL = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/;
const THOUSANDS = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const DENOMINATORS = [
  ...Array.from({ length: 1000 }, (_, n) => n + 1),
  ...Array.from({ length: 12 }, (_, n) => Number(`1e${n + 4}`)),
];

// Normalizing the whole text would turn 2² into 22, and 1½ into 11/2.
const plain = (text) =>
  text
    .trim()
    .replace(/[！-～]|(?<![\d０-９])[¼-¾⅐-⅞]$/g, (sign) => sign.normalize("NFKC"))
    .replace(/[−–‐‑﹣]/g, "-")
    .replace(/[⁄∕]/g, "/")
    .replaceAll("。", ".") // the full stop of a Chinese keyboard
    .toLowerCase();

function unsigned(text) {
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) return NaN; // 1,234 may be 1234 or 1.234
  const dotted = THOUSANDS.test(text)
    ? text.replaceAll(",", "")
    : text.replace(/^(\d+),(?=\d)/, "$1.");
  return DECIMAL.test(dotted) ? Number(dotted) : NaN;
}

function signed(text) {
  const [, sign, rest] = text.trim().match(/^([+-]?)\s*(.*)$/s);
  return (sign === "-" ? -1 : 1) * unsigned(rest);
}

// The number in `text`, or null.
export function numberIn(text) {
  const [above, below = 1, ...more] = plain(text).split("/").map(signed);
  const value = above / below;
  return more.length === 0 && Math.abs(value) <= LARGEST ? value + 0 : null;
}

// Whether one more digit would make a number of it, as of "-" and "1/".
export const unfinished = (text) => numberIn(`${text}1`) !== null;

const denominator = (value) =>
  DENOMINATORS.find((d) => Math.round(value * d) / d === value);

// A text that `numberIn` reads as exactly this value: 0.5 for a half, but 1/3.
export function spelt(value) {
  const [text, d] = [String(value), denominator(value)];
  const repeating = /\.\d{12,}$/.test(text) && d <= 1000;
  return (repeating ? `${Math.round(value * d)}/${d}` : text).replaceAll("-", "−");
}

// Plain addition would make 0.10000000000000009 of 1.1 − 1.
export function stepped(value, by) {
  const d = denominator(value);
  return d ? (Math.round(value * d) + by * d) / d : value + by;
}
