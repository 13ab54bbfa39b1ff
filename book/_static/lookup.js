// Puts what a query names outright before the ranked pages: an exercise, a figure or a
// chapter by its number, an error by its message, and an entry of the API by its name.

const PLAIN_WORD = /^([A-Z]?[a-z]+|[A-Z]+)$/;
const CHAPTER = /(?:\bch(?:ap(?:ter)?)?\.? ?(\d+)\b(?!\.\d)|第 ?(\d+) ?章)/i;
const FIGURE = /(?:\bfig(?:ure)?\.?|图) ?(\d+)[.-](\d+)/i;
const EXERCISE =
  /(?:\b(?:ex|exer\w*|excer\w*|problem|question|solution|answer)\.?|练习题?|习题|题|解答|答案) ?#?(\d+)(?:[.-](\d+))?|^(\d+)\.(\d+)(?![\d.])/i;
const RAISED = /\b(?:[A-Z]\w*)?(?:Error|Exception|Warning)\b|\berror(?=:)/g;

const pageNamed = (name) => BOOK.pages.find((page) => isPage(page, name));
const at = (passage) => ({ page: passage.page, passage });
const headed = (number) =>
  PASSAGES.filter(({ heading }) => heading.startsWith(`${number} `));
const isTop = (passage) => passage === passage.page.passages[0];
const isUnnumberedExercise = (passage) => !/^\d/.test(passage.page.passages[0].heading);

function inDigits(text) {
  const digit = (character) => "一二三四五六七八九".indexOf(character) + 1;
  return text.replace(
    /(?<=第)([一二]?十)?([一二三四五六七八九])?(?=[章题])/g,
    (all, tens, ones) =>
      all ? (tens ? 10 * (digit(tens[0]) || 1) : 0) + (ones ? digit(ones) : 0) : "",
  );
}

// The passages that a query gives the number of, and what is left of the query.
function numbered(query) {
  const text = inDigits(query).replace(/第 ?(\d+) ?题/, "练习$1");
  const [chapter, figure, exercise] = [CHAPTER, FIGURE, EXERCISE].map(
    (pattern) => text.match(pattern)?.slice(1).filter(Boolean).map(Number) ?? [],
  );
  // The heading above a chapter's exercises.
  const exercisesOf = (number) =>
    headed(`${number}.1`).map((first) => PASSAGES[PASSAGES.indexOf(first) - 1]);
  const numbers = exercise.length === 1 ? [...chapter, ...exercise] : exercise;
  const candidates = [
    BOOK.pages.flatMap((page) => {
      const passage = page.figures[figure.join(".")];
      return passage ? Object.assign(passage, { page }) : [];
    }),
    numbers.length === 2 ? headed(numbers.join(".")) : [],
    // A page without a number counts its exercises from 1.
    [...exercisesOf(numbers[0]), ...headed(`${numbers}.`).filter(isUnnumberedExercise)],
    /\bexercises\b|练习|习题/i.test(text) ? exercisesOf(chapter[0]) : [],
    headed(`${chapter[0] ?? figure[0]}.`).filter(isTop),
  ];
  const passages = candidates.find((list) => list.length) ?? [];
  const rest = [CHAPTER, FIGURE, EXERCISE].reduce((t, p) => t.replace(p, " "), text);
  return [passages.map(at), passages.length ? rest : query];
}

// How many words two lists share in the same order.
function inCommon(a, b) {
  let row = Array(b.length + 1).fill(0);
  for (const word of a) {
    const above = row;
    row = [0];
    for (const [j, other] of b.entries()) {
      row.push(word === other ? above[j] + 1 : Math.max(above[j + 1], row[j]));
    }
  }
  return row[b.length];
}

// The entry on the page of errors whose message is most like `pasted`. Numbers differ
// from reader to reader, and so may a few names.
function errorLike(pasted) {
  const wordsOf = (text) => text.toLowerCase().match(/[a-z]+/g) ?? [];
  const words = wordsOf(pasted);
  const matches = pageNamed("errors").passages.flatMap((passage) => {
    const shown = passage.code.find((text) => text.search(RAISED) === 0) ?? "";
    // A reader may paste only the first sentence.
    const message = wordsOf(shown).slice(0, words.length + 2);
    const shared = inCommon(words, message);
    const shorter = Math.min(words.length, message.length);
    const isLike = pasted.match(RAISED)
      ? shared > Math.max(2, shorter / 2)
      : shared > Math.max(3, 0.7 * shorter);
    return isLike
      ? { passage, likeness: shared / (words.length + message.length) }
      : [];
  });
  return most(matches, ({ likeness }) => likeness)?.passage;
}

// A traceback ends with its message, and what comes before would only mislead.
function lastMessage(query) {
  const raised = [...query.matchAll(RAISED)].filter(
    ({ index, 0: name }) => query[index + name.length] === ":",
  );
  return query.slice(raised.at(-1)?.index).slice(0, 400);
}

function entriesNamed(query) {
  const name = `.${query.replace(/\(\)$/, "").toLowerCase()}`;
  return pageNamed("api")
    .passages.filter(({ id, heading }) => id === heading)
    .filter(({ id }) => `.${id.toLowerCase()}`.endsWith(name))
    .map(at);
}

// The results in order, each as { page, passage }, and the places to highlight.
// biome-ignore lint/correctness/noUnusedVariables: search.js calls it
function resultsFor(typed) {
  const query = lastMessage(typed.normalize("NFKC").replace(/\s+/g, " ").trim());
  const isError = Boolean(query.match(RAISED));
  const [byNumber, words] = isError
    ? [[], query.replace(/\b\d+\b/g, "")]
    : numbered(query);
  const error = errorLike(query) ?? (isError && pageNamed("errors").passages[0]);
  const outright = error ? [...byNumber, at(error)] : byNumber;
  const entries = entriesNamed(query);

  const terms = termsOf(words);
  // Among several exercises of one number, the page's title decides.
  const inTitle = ({ page }) =>
    sum(terms, (places) =>
      places.some(
        ({ block }) => block.passage === page.passages[0] && block.kind === "heading",
      ),
    );
  outright.sort((a, b) => inTitle(b) - inTitle(a));
  const isNew = ({ page }) => ![...outright, ...entries].some((r) => r.page === page);
  const [first, rest] = rank(terms).map((results) => results.filter(isNew));
  // An entry of the API leads if the query is its name and could be nothing else.
  const isWord =
    !query.includes(".") &&
    entries.every(({ passage }) => PLAIN_WORD.test(passage.id.split(".").at(-1)));
  const middle = isWord ? [...first, ...entries] : [...entries, ...first];
  return { results: [...outright, ...middle, ...rest], terms };
}
