// Tells blocks.css which blocks of code or output are wider than their place.

addEventListener("DOMContentLoaded", () => {
  const observer = new ResizeObserver((changes) => {
    const blocks = changes.map(({ target }) => target);
    const cut = blocks.map((block) => block.scrollWidth > block.clientWidth + 1);
    blocks.forEach((block, n) => {
      block.parentElement.classList.toggle("scrolls", cut[n]);
    });
  });
  for (const block of document.querySelectorAll(".bd-article .highlight > pre")) {
    observer.observe(block);
  }
});
