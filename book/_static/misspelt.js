// Guesses what was meant by a word that the book does not have.

// The fewest insertions, deletions, replacements and swaps of neighbouring letters.
function edits(a, b) {
  const table = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    table[i] = [i];
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      table[i][j] = Math.min(
        table[i - 1][j] + 1,
        table[i][j - 1] + 1,
        table[i - 1][j - 1] + (a[i - 1] !== b[j - 1]),
        isSwap ? table[i - 2][j - 2] + 1 : Infinity,
      );
    }
  }
  return table[a.length][b.length];
}

// The words that stand for `word`: one, the two halves of a compound, or none.
// `known` lists words as they are written, and `weigh` says how likely each is meant.
// biome-ignore lint/correctness/noUnusedVariables: query.js calls it
function guessWords(word, known, weigh) {
  if (word.length < 4 || word.length > 40 || /\d{2}/.test(word)) return [];
  const likeliest = (fits) => most(known.filter(fits), weigh);
  // Few slips touch the first letter, and a short word is one edit from many others.
  const within = (limit) =>
    likeliest(
      (other) =>
        Math.abs(other.length - word.length) <= limit &&
        (other[0] === word[0] ||
          other.startsWith(word[1] + word[0]) ||
          word.length > 5 * limit) &&
        edits(word, other) <= limit,
    );
  const starting = (start) => likeliest((other) => other.startsWith(start));
  const whole =
    most([within(1), starting(word)].filter(Boolean), weigh) ??
    (word.length > 7 && within(2));
  if (whole) return [whole];
  for (let cut = word.length - 3; cut > 2; cut--) {
    const halves = [word.slice(0, cut), word.slice(cut)];
    if (halves.every((half) => known.includes(half))) return halves;
  }
  // Another ending, as in "convolve".
  for (let cut = word.length - 1; cut >= Math.max(6, 0.6 * word.length); cut--) {
    const relative = starting(word.slice(0, cut));
    if (relative) return [relative];
  }
  // Another beginning, as in "subsampling".
  const last = most(
    known.filter((other) => other.length > 5 && word.endsWith(other)),
    (other) => other.length,
  );
  return last ? [last] : [];
}

// Chinese is typed by sound, so a wrong character sounds like the right one. In the
// order of pinyin, few of the book's characters then come between the two.
const PINYIN = new Intl.Collator("zh-u-co-pinyin");
const CHARACTERS = [
  ...new Set(BLOCKS.flatMap(({ text }) => text.match(/\p{Script=Han}/gu) ?? [])),
];
const placeBySound = remembered((character) =>
  sum(CHARACTERS, (other) => PINYIN.compare(other, character) < 0),
);

// biome-ignore lint/correctness/noUnusedVariables: query.js calls it
function isSlipFor(typed, term) {
  if (typed.length !== term.length || edits(typed, term) !== 1) return false;
  const wrong = [...term].flatMap((right, n) => (right === typed[n] ? [] : n));
  if (wrong.length === 2) return term.length > 2;
  const apart = Math.abs(placeBySound(typed[wrong[0]]) - placeBySound(term[wrong[0]]));
  return apart <= 5 * term.length; // the more else agrees, the less doubt there is
}
