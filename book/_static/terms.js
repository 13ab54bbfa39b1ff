// Decides what counts as the same word, and finds its places in the book.
// bookext/search.py writes `BOOK`, and Sphinx's search page supplies `Stemmer`.
// biome-ignore-all lint/correctness/noUnusedVariables: the search's other scripts use them

const WORD = /[\p{Script=Latin}\p{Script=Greek}\d]+/gu;
const HAN = /\p{Script=Han}/u;
const JOINT = /^[-‐‑–_ ]$/;
// The book and the query both pass through these, so the outcome need not be a word.
const SPELLINGS = [
  [/(?<=\w{3})our/g, "or"],
  [/(?<=\w{2}[iy])z/g, "s"],
  [/(cent|met|fib)er/g, "$1r"],
  [/(def|lic|off)ence/g, "$1ense"],
  [/logue/g, "log"],
  [/gramme/g, "gram"],
  [/grey/g, "gray"],
  [/artefact/g, "artifact"],
  [/dgement/g, "dgment"],
  [/practis/g, "practic"],
  [/sceptic/g, "skeptic"],
  [/learnt/g, "learned"],
  [/(vert|ind)ices/g, "$1ex"],
  [/matrices/g, "matrix"],
  [/spectr(um|a)$/g, "spectral"],
];

const sum = (list, value) => list.reduce((total, item) => total + value(item), 0);
const most = (list, value) =>
  list.reduce((best, item) => (value(item) > value(best) ? item : best), list[0]);

function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

function grouped(list, keyOf) {
  const groups = new Map();
  for (const item of list) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

const spelling = remembered((word) =>
  SPELLINGS.reduce(
    (text, rule) => text.replace(...rule),
    word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, ""),
  ),
);
const stem = remembered((word) => new Stemmer().stemWord(spelling(word)));
const closed = (text) => (HAN.test(text) ? text : (text.match(WORD)?.join("") ?? ""));

const PASSAGES = BOOK.pages.flatMap((page) =>
  page.passages.map((passage) => Object.assign(passage, { page })),
);
const BLOCKS = PASSAGES.flatMap((passage) =>
  ["heading", "prose", "code"].flatMap((kind) =>
    [passage[kind]].flat().map((text) => ({ passage, kind, text })),
  ),
);
// Every word of the book by its spelling, each with the word after it.
const WORDS = grouped(
  BLOCKS.flatMap((block) => {
    const words = [...block.text.matchAll(WORD)];
    const places = words.map(({ index, 0: form }) => ({ block, index, form }));
    return places.map((place, n) => Object.assign(place, { next: places[n + 1] }));
  }),
  ({ form }) => spelling(form),
);

// A word in any inflection, written as one word, with hyphens or with spaces.
function placesOfWord(word) {
  const [letters, wanted] = [spelling(word), stem(word)];
  // A compound may be cut short, as "layer norm" is.
  const isShortFor = (joined) =>
    word.length > 7 && spelling(joined).startsWith(letters);
  const follow = (first) => {
    const { block, index } = first;
    for (let last = first, joined = ""; last; last = last.next) {
      const end = last.index + last.form.length;
      joined += last.form;
      if (stem(joined) === wanted || (last !== first && isShortFor(joined))) {
        return { block, index, form: block.text.slice(index, end) };
      }
      const gap = block.text.slice(end, last.next?.index);
      if (/^\d+$/.test(word)) break; // 12 is not 1–2
      if (!JOINT.test(gap) || !letters.startsWith(spelling(joined))) break;
    }
    return [];
  };
  return [...WORDS.keys()]
    .filter((start) => letters.startsWith(start) || stem(start) === wanted)
    .flatMap((start) => WORDS.get(start).flatMap(follow));
}

// Chinese has no spaces, so a word is wherever its characters are.
function placesOfCharacters(form) {
  return BLOCKS.filter(({ text }) => text.includes(form)).flatMap((block) =>
    [...block.text.matchAll(form)].map(({ index }) => ({ block, index, form })),
  );
}

// Each place is { block, index, form }. `word` has no punctuation.
const placesOf = remembered((word) =>
  HAN.test(word) ? placesOfCharacters(word) : placesOfWord(word),
);

// The places where one term is followed by the other, with a short word between at most.
function sideBySide(first, second) {
  const gap = document.documentElement.lang === "en" ? 6 : 2;
  const later = grouped(second, ({ block }) => block);
  return first.flatMap(({ block, index, form, weight }) => {
    const end = index + form.length;
    const next = later.get(block)?.find((p) => p.index >= end && p.index <= end + gap);
    if (!next) return [];
    const both = block.text.slice(index, next.index + next.form.length);
    return { block, index, form: both, weight: weight * next.weight };
  });
}
