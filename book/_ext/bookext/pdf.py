"""Print each built page with Chromium, and bind them into one PDF.

Sphinx's own single-page builder crashes on cells whose input is hidden.
"""

import io
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from bookext import contents, whole_book
from bookext.browser import launch, open_page
from bookext.contents import EDITIONS, ROOT
from gnnbook.backend.drafts import replacing

_FOOTER = """<div style="width: 100%; text-align: center; font: 8px sans-serif">
    <span class="title"></span> · <span class="pageNumber"></span></div>"""
_PREPARE = """() => {
    for (const solution of document.querySelectorAll("details.solution")) {
        solution.open = true;
    }
    for (const link of document.querySelectorAll(".headerlink")) link.remove();
    document.title = document.querySelector("article h1").textContent;
    return document.title;
}"""


def bind(browser: Browser, site: Path, out: Path, parts: dict[str, list[str]]) -> None:
    book, starts = PdfWriter(), dict[str, int]()
    page = browser.new_page(color_scheme="light")
    for caption, names in parts.items():
        part = None
        for name in names:
            address = (site / contents.built(name)).resolve().as_uri()
            open_page(page, address)
            title = page.evaluate(_PREPARE)
            printed = page.pdf(
                format="A4",
                margin=dict.fromkeys(["top", "bottom", "left", "right"], "18mm"),  # type: ignore[arg-type]
                scale=0.85,
                print_background=True,
                display_header_footer=True,
                header_template="<span></span>",
                footer_template=_FOOTER,
            )
            starts[address] = start = len(book.pages)
            book.append(PdfReader(io.BytesIO(printed)), import_outline=False)
            if caption and part is None:
                part = book.add_outline_item(title=caption, page_number=start)
            book.add_outline_item(title=title, page_number=start, parent=part)
            book.metadata = book.metadata if start else {"/Title": title}
    page.close()
    _point_links_inwards(book, starts)
    book.page_mode = "/UseOutlines"
    book.compress_identical_objects()
    with replacing(out) as draft, draft.open("wb") as file:
        book.write(file)  # given a path, pypdf writes without a buffer


def _point_links_inwards(book: PdfWriter, starts: dict[str, int]) -> None:
    """A link to another page's file becomes a link to its first sheet."""
    for sheet in book.pages:
        for reference in sheet.annotations or []:
            link = reference.get_object()
            assert isinstance(link, DictionaryObject)
            address = str(link.get("/A", {}).get("/URI", "")).partition("#")[0]
            if address.startswith("file:"):
                del link["/A"]
            if address in starts:
                target = book.pages[starts[address]].indirect_reference
                link[NameObject("/Dest")] = ArrayObject([target, NameObject("/Fit")])


def publish(site: Path, editions: dict[str, dict[str, list[str]]]) -> list[Path]:
    """Print these editions' parts at once, beside the site, and offer them in it."""
    # Processes, because binding keeps Python as busy as printing does Chromium.
    with ProcessPoolExecutor(len(editions), get_context("spawn")) as pool:
        return list(pool.map(partial(_publish, site), editions, editions.values()))


def _publish(site: Path, edition: str, parts: dict[str, list[str]]) -> Path:
    out = site.parent / f"gnnbook-{edition}.pdf"
    with sync_playwright() as playwright:
        bind(launch(playwright), site, out, parts)
    whole_book.offer(site, edition, out)
    return out


def main() -> None:
    editions = {edition: contents.parts(edition) for edition in EDITIONS}
    try:
        written = publish(ROOT / "_build" / "html", editions)
    except OSError as error:
        sys.exit(str(error))
    for out in written:
        print(f"Wrote {out}, which the pages now offer")
