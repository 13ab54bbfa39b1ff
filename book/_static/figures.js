// A figure that is too wide to read scrolls sideways, and any figure enlarges on a tap.
// figures.css decides on the sizes, from the width at which a figure was drawn.

(() => {
  const words = document.documentElement.lang.startsWith("zh")
    ? {
        hint: "左右滑动查看，点击可放大",
        enlarge: "放大",
        whole: "看全图",
        close: "关闭",
      }
    : {
        hint: "Scroll sideways, or tap to enlarge",
        enlarge: "Enlarge",
        whole: "Whole figure",
        close: "Close",
      };

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // An enlarged figure is an entry in the history, so that Back closes it and stays in
  // the chapter. Any other way of closing it takes that entry back.
  const figures = [];
  let shown, steppingBack;

  async function follow() {
    const { enlarged } = history.state ?? {};
    const figure = await figures[enlarged?.n];
    if (!figure) shown?.close();
    else if (!shown?.open) shown = enlarge(...figure, ...enlarged.place);
  }

  async function open(n, place) {
    await steppingBack;
    if (!history.state?.enlarged) history.pushState({ enlarged: { n, place } }, "");
    follow();
  }

  function stepBack() {
    if (!history.state?.enlarged) return;
    steppingBack = new Promise((done) =>
      addEventListener("popstate", done, { once: true }),
    );
    history.back();
  }

  // x and y, from 0 to 1, are the place in the picture that comes to the middle.
  function enlarge(image, drawn, x, y) {
    const copy = element("img", { src: image.src, alt: image.alt });
    copy.style.aspectRatio = image.naturalWidth / image.naturalHeight;
    const view = element("div", { className: "figure-view", tabIndex: 0 }, copy);
    const size = element("button", {}, words.whole);
    const bar = element("menu", {}, size, element("button", {}, words.close));
    const dialog = element("dialog", { className: "figure-dialog" }, view, bar);
    dialog.ariaLabel = image.alt;
    dialog.style.setProperty("--drawn", `${drawn}px`);
    dialog.addEventListener("close", () => {
      dialog.remove();
      stepBack();
    });
    dialog.addEventListener("keydown", (key) => key.stopPropagation()); // ← turns the page
    dialog.addEventListener("click", ({ target }) => {
      if (target !== size) return dialog.close();
      size.textContent = view.classList.toggle("whole") ? words.enlarge : words.whole;
    });
    document.body.append(dialog);
    dialog.showModal();
    view.scrollTo(
      x * view.scrollWidth - view.clientWidth / 2,
      y * view.scrollHeight - view.clientHeight / 2,
    );
    return dialog;
  }

  // A miniature of the whole figure, with a frame around the part that is in sight.
  function cue(image, strip) {
    const map = element("span", { className: "figure-map" }, element("span"));
    map.style.backgroundImage = `url("${image.src}")`;
    const made = element("span", { className: "figure-cue" }, map, words.hint);
    made.ariaHidden = true;

    function update() {
      const { scrollLeft, scrollWidth, clientWidth, clientHeight } = strip;
      made.hidden = scrollWidth <= clientWidth + 1;
      map.style.aspectRatio = scrollWidth / clientHeight;
      map.firstChild.style.marginLeft = `${(100 * scrollLeft) / scrollWidth}%`;
      map.firstChild.style.width = `${(100 * clientWidth) / scrollWidth}%`;
    }

    strip.addEventListener("scroll", update);
    new ResizeObserver(update).observe(strip);
    return made;
  }

  async function frame(image, n) {
    // Only a notebook's figure states its width. All have two pixels for one.
    if (!image.style.width) await image.decode();
    const drawn = Number.parseFloat(image.style.width) || image.naturalWidth / 2;
    const strip = element("span", { className: "figure-strip" });
    const button = element("button", { ariaHasPopup: "dialog", title: words.enlarge });
    const whole = element("span", { className: "figure-frame" }, strip);
    (image.closest("a.image-reference") ?? image).replaceWith(whole);
    image.removeAttribute("style");
    button.append(image);
    strip.append(button);
    whole.append(cue(image, strip));
    whole.style.setProperty("--drawn", `${drawn}px`);
    strip.addEventListener("keydown", (key) => key.stopPropagation());
    button.addEventListener("click", ({ detail: taps, offsetX, offsetY }) => {
      const place = taps ? [offsetX / image.width, offsetY / image.height] : [0, 0];
      open(n, place);
    });
    return [image, drawn];
  }

  const reloaded = history.state; // Sphinx's highlighter is about to clear it
  addEventListener("popstate", follow);
  addEventListener("DOMContentLoaded", () => {
    const images = document.querySelectorAll(".bd-article img[src*='_images/']");
    figures.push(...Array.from(images, frame));
    if (!reloaded?.enlarged) return;
    history.replaceState(reloaded, "");
    follow();
  });
})();
