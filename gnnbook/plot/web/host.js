// The element that holds a figure: its language, its reset button and its still picture.

import { add, button } from "./elements.js";
import { languageAround, speaker, textAround } from "./words.js";

// The still picture inside the element gives way to what `build` makes, except in print.
export function define(name, style, build) {
  if (customElements.get(name)) return;
  class Figure extends HTMLElement {
    #parts;
    #used = false;
    // JupyterLab may show an output before the prose around it.
    #watcher = new MutationObserver(() => this.#chooseLanguage());

    connectedCallback() {
      if (!this.shadowRoot) this.#setUp();
      if (this.#used) return;
      this.#chooseLanguage();
      this.#watcher.observe(textAround(this), { childList: true, subtree: true });
    }

    disconnectedCallback() {
      this.#watcher.disconnect();
    }

    #setUp() {
      const root = this.attachShadow({ mode: "open" });
      add(root, "style", {}, style);
      add(root, "slot");
      const frame = add(root, "div", { class: "figure" });
      const body = add(frame, "div", { class: "body" });
      const reset = button(frame, "", () => this.#start(), { class: "reset" });
      this.#parts = { frame, body, reset };
      // The page around it has keyboard shortcuts of its own.
      this.addEventListener("keydown", (event) => event.stopPropagation());
      // A change of language starts the figure again, which would undo the reader's work.
      for (const type of ["click", "input", "keydown"]) {
        frame.addEventListener(type, () => {
          this.#used = true;
          this.#watcher.disconnect();
        });
      }
    }

    #chooseLanguage() {
      const { frame } = this.#parts;
      // Colab shows each output in a page of its own, with no prose.
      const declared = document.documentElement.lang || navigator.language;
      const language = languageAround(this) ?? (frame.lang || declared.slice(0, 2));
      const spoken = language === "zh" ? "zh" : "en";
      if (spoken === frame.lang) return;
      frame.lang = spoken;
      this.#start();
    }

    #start() {
      const { body, reset } = this.#parts;
      reset.textContent = speaker(body)("reset");
      body.replaceChildren();
      build(body, JSON.parse(this.dataset.state));
    }
  }
  customElements.define(name, Figure);
}
