// The theme leaves a phone's two drawers open over the place that a link has led to.

addEventListener("click", ({ target }) =>
  target.closest?.("a[href]")?.closest("dialog[id$='-sidebar-modal']")?.close(),
);
