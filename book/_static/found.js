// Highlights what a search has found. Sphinx's own highlighting knows one spelling,
// and breaks a formula whose TeX contains the word.

function markFound(root, forms) {
  const longestFirst = forms
    .filter((form) => /^[-‐‑–_ \p{L}\d]+$/u.test(form))
    .sort((a, b) => b.length - a.length);
  if (!longestFirst.length) return;
  const edge = "(?:(?<![a-z])|(?![a-z]))"; // "gat" is not to be marked in "aggregate"
  const pattern = new RegExp(`${edge}(${longestFirst.join("|")})${edge}`, "i");
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    const parts = text.data.split(pattern);
    const skipped = ".math, svg, script, style, button, select";
    if (parts.length === 1 || text.parentElement.closest(skipped)) continue;
    const marked = (part) =>
      Object.assign(document.createElement("span"), {
        className: "highlighted",
        textContent: part,
      });
    text.replaceWith(...parts.map((part, n) => (n % 2 ? marked(part) : part)));
  }
}

addEventListener("DOMContentLoaded", () => {
  const address = new URL(location);
  const forms = address.searchParams.get("found");
  if (forms === null) return;
  markFound(document.querySelector("article"), forms.split(","));
  address.searchParams.delete("found");
  history.replaceState(history.state, "", address);
});

// A server may refuse an address that holds a whole traceback. Its end says the most.
addEventListener(
  "formdata",
  ({ target, formData }) => {
    if (target.matches(".bd-search")) formData.set("q", formData.get("q").slice(-1500));
  },
  { capture: true },
);
