// Shows the results on Sphinx's search page.

const IS_ENGLISH = document.documentElement.lang === "en";
const EXCERPT = IS_ENGLISH ? 240 : 120; // characters
const FORMULA = /([\ue000-\uf8ff])/;
// A pair is a link: the page's name, and its text.
const NOTHING_FOUND = IS_ENGLISH
  ? [
      "Nothing was found. If your code has failed, see the ",
      ["errors", "page of errors"],
      ". The book may also have another word for what you want: see the ",
      ["glossary", "glossary"],
      ".",
    ]
  : [
      "没有找到相关内容。如果是代码出错，请查看",
      ["errors", "常见报错"],
      "。本书也可能用了别的说法，请查看",
      ["glossary", "术语表"],
      "。",
    ];

// The part of a text around a match, cut between words.
function excerpt(text, match) {
  const start = Math.max(0, Math.min(match - EXCERPT / 3, text.length - EXCERPT));
  let part = text.slice(start, start + EXCERPT);
  if (start + EXCERPT < text.length) part = `${part.replace(/ ?\w{0,20}$/, "")}…`;
  return start > 0 ? `…${part.replace(/^\w{0,20}[ ,.]*/, "")}` : part;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function listItem({ page, passage }, terms) {
  const withFormulas = (text) =>
    text.split(FORMULA).map((part, n) => {
      if (n % 2 === 0) return part;
      return element("span", "math", page.formulas[part.charCodeAt(0) - 0xe000]);
    });
  const places = terms.flat().filter(({ block }) => block.passage.page === page);
  const forms = [...new Set(places.map(({ form }) => form.toLowerCase()))].filter(
    (form, _, all) => all.length === 1 || !/^\w$/.test(form), // or every x in the code
  );

  const [top] = page.passages;
  const title = passage === top ? top.heading : `${top.heading} › ${passage.heading}`;
  const link = element("a", "", ...withFormulas(title));
  const found = forms.length ? `?${new URLSearchParams({ found: forms })}` : "";
  link.href = `${page.name}.html${found}${passage === top ? "" : `#${passage.id}`}`;

  const item = element("li", "", link);
  const here = places.filter(({ block }) => block.passage === passage);
  const isCode = here.length > 0 && here.every(({ block }) => block.kind === "code");
  const texts = isCode || !passage.prose.length ? passage.code : passage.prose;
  if (texts.length) {
    const within = (text) => here.filter(({ block }) => block.text === text);
    const text = most(texts, (each) =>
      sum(terms, (term) => within(each).some((place) => term.includes(place))),
    );
    const starts = within(text).map(({ index }) => index);
    const parts = withFormulas(excerpt(text, starts.length ? Math.min(...starts) : 0));
    const shown = texts === passage.code ? [element("code", "", ...parts)] : parts;
    item.append(element("p", "context", ...shown));
  }
  markFound(item, forms);
  return item;
}

function pointElsewhere() {
  const link = ([name, text]) =>
    Object.assign(element("a", "", text), { href: `${pageNamed(name).name}.html` });
  Search.status.replaceChildren(
    ...NOTHING_FOUND.map((part) => (Array.isArray(part) ? link(part) : part)),
  );
}

Search.query = async (query) => {
  const { results, terms } = resultsFor(query);
  const items = results.map((result) => listItem(result, terms));
  await MathJax.startup.promise;
  Search.output.append(...items);
  await MathJax.typesetPromise([Search.output]);
  _finishSearch(items.length);
  if (!items.length) pointElsewhere();
};
