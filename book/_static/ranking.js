// Ranks the pages by BM25, both as wholes and by their best passages.

const COUNTS_AS = { heading: 0, prose: 1, code: 0.05 }; // a heading is scored apart
const PHRASE = 0.5; // what two terms side by side add, as a share of a third term
// What the best passage and the whole page count for, where the page is a mere list.
const BALANCE = {
  questions: [1.5, 0.4],
  recipes: [1.5, 0.4],
  glossary: [1.2, 0.4],
  api: [1.2, 0.4],
  bibliography: [1, 0.4],
  errors: [1, 0.4],
};

const isPage = (page, ...names) => names.includes(page.name.split("/").at(-1));
const isExercise = ({ heading }) => /^\d+\.\d+ /.test(heading);
const lengthOf = remembered((part) =>
  part.passages ? sum(part.passages, lengthOf) : sum(part.prose, (text) => text.length),
);
const BOOK_LENGTH = sum(BOOK.pages, lengthOf);

// BM25's two halves: rare terms count more, and repeats count less and less.
const rarity = (passages) => Math.log(1 + PASSAGES.length / (passages + 0.5));
function saturated(places, length, usualLength, half) {
  const count = sum(places, ({ block, weight }) => weight * COUNTS_AS[block.kind]);
  return count / (count + half * (0.5 + (0.5 * length) / usualLength));
}

// The share of a heading that a place takes up, in its title, subtitle or gloss.
function share({ block, form }) {
  const parts = block.text.replace(/^[\d.]+ /, "").split(/[:：（）,;，；、与]| and /);
  const part = parts.find((text) => text.includes(form)) ?? block.text;
  return form.length / part.trim().length;
}

function named(places) {
  const inHeading = places.filter(({ block }) => block.kind === "heading");
  return Math.max(0, ...inHeading.map((place) => place.weight * (1 + share(place))));
}

function tally(places, weight) {
  const inPassage = grouped(places, ({ block }) => block.passage);
  return {
    weight: weight * rarity(inPassage.size),
    inPassage: (passage) => inPassage.get(passage) ?? [],
    inPage: remembered((page) => page.passages.flatMap((p) => inPassage.get(p) ?? [])),
  };
}

// A page's score, and its best passage.
function assess(page, terms, phrases) {
  const all = [...terms, ...phrases];
  const covered = (has) =>
    sum(terms, (term) => term.weight * has(term)) / sum(terms, (term) => term.weight);
  const coverOf = (passage) => covered((term) => term.inPassage(passage).length > 0);
  const worth = remembered(
    (passage) =>
      (isExercise(passage) ? 0.7 : 1) *
      (1 + coverOf(passage)) *
      sum(all, ({ weight, inPassage }) => {
        const places = inPassage(passage);
        const usual = BOOK_LENGTH / PASSAGES.length;
        const told = saturated(places, lengthOf(passage), usual, 1);
        return weight * (told + 0.5 * named(places));
      }),
  );
  const passage = most(page.passages, worth);
  const overall = sum(all, ({ weight, inPage, inPassage }) => {
    const usual = BOOK_LENGTH / BOOK.pages.length;
    const told = saturated(inPage(page), lengthOf(page), usual, 4);
    return weight * (2 * told + named(inPassage(page.passages[0])));
  });
  const isInWords = ({ block }) => block.kind !== "code";
  // Code and the titles of papers mention a subject, and do not explain it.
  const isMention =
    isPage(page, "api", "bibliography") ||
    !terms.some((term) => term.inPage(page).some(isInWords));
  const [near, far] = BALANCE[page.name.split("/").at(-1)] ?? [1, 1];
  const score = near * worth(passage) + far * overall;
  return {
    page,
    passage,
    isMention,
    score: isMention ? score / 2 : score,
    cover: covered((term) => term.inPage(page).length > 0),
    answers: isPage(page, "questions", "glossary") && coverOf(passage) === 1,
  };
}

// The row of the glossary whose term is the whole query.
function definition(terms) {
  return terms
    .reduce(sideBySide)
    .filter((place) => place.block.kind === "heading" && place.block.passage.chapter)
    .find((place) => place.weight === 1 && share(place) >= 1)?.block.passage;
}

// Half of the words are unknown, and no heading has the rest. One letter or character
// is found in any text, and shows nothing.
function isAboutSomethingElse(terms) {
  const unknown = sum(terms, (places) => !places.length);
  const words = terms.filter((places) => places.some(({ form }) => form.length > 1));
  return unknown > 0 && unknown >= words.length && !words.some(named);
}

// Results as { page, passage }, in two lists. The first has the best chapter, and the
// glossary and the questions if they hold every term. For a term of the glossary, the
// best chapter is the one that it names.
// biome-ignore lint/correctness/noUnusedVariables: lookup.js calls it
function rank(terms) {
  const known = terms.filter((places) => places.length);
  if (!known.length || isAboutSomethingElse(terms)) return [[], []];

  const tallies = known.map((places) => tally(places, 1));
  const phrases = known
    .slice(1)
    .map((places, n) => tally(sideBySide(known[n], places), PHRASE));
  const assessed = BOOK.pages.map((page) => assess(page, tallies, phrases));
  const widest = Math.max(...assessed.map(({ cover }) => cover));
  const found = assessed
    .filter(({ cover }) => cover > widest / 3)
    .sort((a, b) => b.score - a.score);

  const row = definition(known);
  const glossary = found.find(({ page }) => page === row?.page);
  if (glossary) glossary.passage = row;
  const chapter =
    found.find(({ page }) => isPage(page, row?.chapter)) ??
    found.find(({ answers, isMention }) => !answers && !isMention);
  const first = found.filter((result) => result.answers || result === chapter);
  if (row) first.sort((a, b) => a.answers - b.answers);
  return [first, found.filter((result) => !first.includes(result))];
}
