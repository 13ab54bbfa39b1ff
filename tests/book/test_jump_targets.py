"""Whatever a link jumps to, or a search marks, can be read in both colour modes."""

import pytest
from bookext.contents import built

# Each id in turn becomes the target. A canvas blends the backgrounds, in any notation.
WORST = """selector => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    function luminance(colours) {
        for (const colour of ["white", ...colours]) {
            pen.fillStyle = colour;
            pen.fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
            .map(byte => byte / 255)
            .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    }
    const behind = element => element
        ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor]
        : [];
    const hasText = element => element.checkVisibility({ visibilityProperty: true })
        && [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim());
    const found = [];
    for (const target of [...document.querySelectorAll(selector)].slice(0, 12)) {
        if (target.id) location.hash = target.id;
        const shown = target.querySelector(":scope > :is(h2, h3)") ?? target;
        for (const part of [shown, ...shown.querySelectorAll("*")].filter(hasText)) {
            const paper = luminance(behind(part));
            const ink = luminance([...behind(part), getComputedStyle(part).color]);
            found.push([Math.max(ink / paper, paper / ink), part.outerHTML]);
        }
    }
    return found.sort((a, b) => a[0] - b[0])[0];
}"""
KINDS = {
    "API entry": (built("book/en/api"), "dt.sig[id]"),
    "source": ("_modules/gnnbook/layers.html", ".viewcode-block"),
    "heading": (built("book/en/bibliography"), "section section"),
    "term": (built("book/zh/glossary"), "tr[id]"),
    "found word": (built("book/en/questions") + "?found=chapter,graph", ".highlighted"),
}


@pytest.mark.parametrize("mode", ["light", "dark"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_target_has_a_contrast_of_at_least_4_5(tab, site, kind, mode):
    page, selector = KINDS[kind]
    tab.emulate_media(color_scheme=mode, reduced_motion="reduce")
    tab.goto(f"{site.as_uri()}/{page}")
    assert tab.locator("html").get_attribute("data-theme") == mode
    contrast, where = tab.evaluate(WORST, f"article {selector}")
    assert contrast >= 4.5, where
