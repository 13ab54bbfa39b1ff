// Gives book.css the width of each formula, so that it can shrink to fit.

function measureFormulas() {
  for (const formula of document.querySelectorAll(".math mjx-math")) {
    const size = Number.parseFloat(getComputedStyle(formula).fontSize);
    const { width } = formula.getBoundingClientRect();
    if (width > 0) formula.style.setProperty("--ems", width / size);
  }
}

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  measureFormulas();
  document.addEventListener("toggle", measureFormulas, true); // a solution unfolds
});
