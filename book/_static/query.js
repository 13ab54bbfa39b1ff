// Cuts a query into terms, each with the places where the book has it or its like.

const SYNONYM = 0.7; // what a synonym counts for, where the word itself counts 1

// Words of a query that the answer need not contain. "No" is not among them.
const FILLER = new Set([
  ...stopwords.filter((word) => word !== "no"),
  ...`what why how which when where who do does did doing can could should would must
  may i me my we our you your its them am been being were have has had get gets got
  getting use using used make makes want need please about from than so any some all
  just very really there here s t don doesn didn isn won cannot anything something way
  one up out work works an too many much each between during become becomes while also
  like good best possible help`.split(/\s+/),
]);
const FILLER_IN_CHINESE =
  /^(为什么|为何|什么|怎么办|怎么样?|怎样|如何|哪[个些里儿]?|是否|是不是|能不能|能否|可以|应该|需要|请问|如果|一下|一个|这个|我们|我的|使用|进行|处理|时候|意思|[的地得太是吗呢吧啊了我你在和与或及把被对从要能会该用做有都也还就很这那个时中里上为请想让给才越办])$/;
const DENIAL = /^(no|without|lack(s|ing)?|没有|缺少|缺乏|无)$/;
const SEGMENTER = new Intl.Segmenter("zh", { granularity: "word" });

const keyOf = (word) => (HAN.test(word) ? word : stem(closed(word)));
const OTHER_WORDS = grouped(
  [
    ...BOOK.glosses.map(([chinese, english]) => [english, chinese, 1]),
    ...SYNONYMS.flatMap(([theirs, ours]) =>
      theirs.flatMap((from) => ours.map((to) => [from, to, SYNONYM])),
    ),
  ].map(([from, to, weight]) => ({ from, word: closed(to), weight })),
  ({ from }) => keyOf(from),
);
const LISTED = [...BOOK.glosses, ...SYNONYMS].flat(2);
const CHINESE_TERMS = new Set(LISTED.filter((word) => HAN.test(word)));
const ENGLISH_WORDS = [
  ...new Set([
    ...[...WORDS.values()].flatMap((places) => [
      ...new Set(places.map(({ form }) => form.toLowerCase())),
    ]),
    ...BLOCKS.flatMap(({ text }) => text.match(/[a-z]+([-–][a-z]+)+/gi) ?? [])
      .concat(LISTED.filter((word) => !HAN.test(word)))
      .map((word) => closed(word).toLowerCase()),
  ]),
];

// The places of a word and of its synonyms, each with a weight.
const placesLike = remembered((word) => {
  const ways = [{ word, weight: 1 }, ...(OTHER_WORDS.get(keyOf(word)) ?? [])];
  const places = ways.flatMap(({ word, weight }) =>
    placesOf(word).map((place) => ({ ...place, weight })),
  );
  return [...grouped(places, ({ block }) => block).values()].flatMap((inBlock) =>
    inBlock.filter((a, n) => inBlock.findIndex((b) => b.index === a.index) === n),
  );
});

// Cuts a list into the longest runs that `belongs` accepts, and joins each.
function longestRuns(parts, belongs) {
  const runs = [];
  for (let start = 0, end; start < parts.length; start = end) {
    end = Math.min(parts.length, start + 8);
    while (end > start + 1 && !belongs(parts.slice(start, end))) end--;
    runs.push(parts.slice(start, end).join(""));
  }
  return runs;
}

function corrected(word) {
  if (FILLER.has(word) || placesLike(word).length) return word;
  const weigh = (other) =>
    sum(
      placesLike(other),
      ({ block }) => ({ heading: 20, prose: 1, code: 0.1 })[block.kind],
    );
  const guess = guessWords(word, ENGLISH_WORDS, weigh);
  return guess.length ? guess : word;
}

function englishWords(text) {
  const isCompound = (parts) =>
    parts.length < 5 &&
    parts.some((part) => /\D/.test(part)) &&
    (OTHER_WORDS.has(stem(parts.join(""))) ||
      (text.includes(parts.join("_")) && placesOf(parts.join("")).length > 0) ||
      (!FILLER.has(parts[0]) &&
        !FILLER.has(parts.at(-1)) &&
        placesOf(parts.join("")).some(({ form }) => !/[ _]/.test(form))));
  const words = longestRuns(text.match(WORD) ?? [], isCompound).flatMap(corrected);
  return longestRuns(words, isCompound).filter((word) => !FILLER.has(word));
}

// The browser's dictionary lacks the field's terms, so these are taken out first.
function chineseWords(text) {
  const isWritten = (run) => CHINESE_TERMS.has(run) || placesOf(run).length > 0;
  const termFor = (run) =>
    CHINESE_TERMS.has(run)
      ? run
      : !isWritten(run) && [...CHINESE_TERMS].find((term) => isSlipFor(run, term));
  const marked = longestRuns([...text], (parts) => termFor(parts.join("")))
    .map((run) => (run.length > 1 ? ` ${termFor(run) || run} ` : run))
    .join("");
  return marked
    .split(" ")
    .flatMap((run) =>
      CHINESE_TERMS.has(run) ? run : [...SEGMENTER.segment(run)].map((s) => s.segment),
    )
    .map((word) =>
      CHINESE_TERMS.has(word) ? word : word.replace(/^[太很]|[的了]$/g, ""),
    )
    .filter((word) => word && !FILLER_IN_CHINESE.test(word));
}

// One list of places for each term, in the query's order. An unknown word has none.
// biome-ignore lint/correctness/noUnusedVariables: lookup.js calls it
function termsOf(query) {
  const words = query
    .toLowerCase()
    .split(/(\p{Script=Han}+)/u)
    .flatMap((text, n) => (n % 2 ? chineseWords(text) : englishWords(text)));
  // "No" says something only together with what it denies.
  return [...new Set(words)].flatMap((word, n, all) => {
    if (!DENIAL.test(word) || n === all.length - 1) return [placesLike(word)];
    const denied = all.slice(n + 1, n + 3).flatMap(placesLike);
    const places = sideBySide(placesLike(word), denied);
    return places.length ? [places] : [];
  });
}
