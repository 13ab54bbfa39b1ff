// From a folder on disk, a browser shows a linked text instead of saving it, and lets
// no script read it. It does run scripts, so the build wraps each such text in one.

globalThis.saveText = ([name, text]) => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
};

addEventListener("click", (event) => {
  const link = event.target.closest?.("a[download], .btn-download-source-button");
  if (link?.protocol !== "file:" || link.pathname.endsWith(".zip")) return;
  event.preventDefault();
  const script = document.createElement("script");
  script.src = `${link.href}.js`;
  document.head.append(script);
});

// Called by whole-book.js, once the PDF has been printed.
globalThis.offerBook = ([file, words]) => {
  const bundle = document.querySelector(".btn-download-all-button")?.closest("li");
  if (!bundle) return;
  const item = bundle.cloneNode(true);
  const link = item.querySelector("a");
  link.href = new URL(file, document.currentScript.src);
  link.classList.replace("btn-download-all-button", "btn-download-book-button");
  item.querySelector(".btn__icon-container").innerHTML = '<i class="fas fa-book"></i>';
  item.querySelector(".btn__text-container").textContent = words;
  bundle.after(item);
};
