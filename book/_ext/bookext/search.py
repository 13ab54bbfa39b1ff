"""Write the text that search.js looks through: what the built pages show unfolded.

Sphinx's own index knows only which pages have a word. It can neither tell a chapter
from a passing mention or from code, nor give an excerpt when read from disk.
"""

import json
import re
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

from bookext.assets import MATHJAX_PATH

_INDEX = "search-text.js"
_FIRST_FORMULA = 0xE000  # a private character stands for each formula of a page
_BLOCKS = ["h1", "h2", "h3", "h4", "dt", "tr", "p", "pre"]
# Most of a page's tags only colour code, and would be slow to parse.
_COLOUR = re.compile(r'<span class="\w{1,3}">([^<]*)</span>')
_FIGURE = re.compile(r"(?:Figure|图)\s(\d+\.\d+)\.?")
_SCRIPTS = ("terms", "synonyms", "misspelt", "query", "ranking", "lookup", "search")
_GLOSS = re.compile(r"<strong>([\u4e00-\u9fff]+)</strong>（([A-Za-z -]+)[，；）]")


class StemmerOnly(SearchEnglish):
    """Leaves Sphinx's index without words. Its search page and stemmer are used."""

    def split(self, input: str) -> list[str]:
        return []


def setup(app: Sphinx) -> None:
    app.add_search_language(StemmerOnly)
    app.add_js_file("found.js")
    app.connect("doctree-read", _anchor_terms)
    app.connect("doctree-read", _anchor_figures)
    app.connect("html-page-context", _add_scripts)
    app.connect("build-finished", _write_index)


def _anchor_terms(app: Sphinx, doctree: nodes.document) -> None:
    """Let a result lead to its own row of the glossary."""
    if Path(app.env.docname).name == "glossary":
        for row in doctree.findall(nodes.row):
            if isinstance(row.parent, nodes.tbody):
                row["ids"].append(
                    nodes.make_id(f"term {row[0].astext()}")
                    if row[0].next_node(nodes.strong)
                    else f"wording-{row.parent.index(row) + 1}"
                )


def _anchor_figures(app: Sphinx, doctree: nodes.document) -> None:
    """A caption stands below its figure, so the anchor goes on the cell before it."""
    for label in doctree.findall(nodes.strong):
        if number := _FIGURE.fullmatch(label.astext()):
            figure = label.parent.previous_sibling() or label.parent
            figure["ids"].append(_figure_anchor(number[1]))


def _figure_anchor(number: str) -> str:
    return f"figure-{number.replace('.', '-')}"


def _add_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if page == "search":
        app.add_css_file("search.css")
        for name in (MATHJAX_PATH, _INDEX, *(f"{name}.js" for name in _SCRIPTS)):
            app.add_js_file(name, loading_method="defer")


def _write_index(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.name != "html":
        return
    pages, glosses = [], set()
    for page in sorted(app.env.found_docs):
        html = Path(app.outdir, f"{page}.html").read_text("utf-8")
        html = html[html.index("<article") : html.rindex("</article>")]
        html = _COLOUR.sub(r"\1", _COLOUR.sub(r"\1", html))  # a signature nests them
        pages.append({"name": page} | _read(BeautifulSoup(html, "html.parser")))
        glosses |= set(_GLOSS.findall(html))
    index = json.dumps({"pages": pages, "glosses": sorted(glosses)}, ensure_ascii=False)
    Path(app.outdir, "_static", _INDEX).write_text(f"const BOOK = {index};", "utf-8")


def _read(article: Tag) -> dict[str, Any]:
    """A passage is a section, an entry of the API or a row of the glossary."""
    for tag in article.find_all(_is_left_out):
        tag.extract()
    formulas: list[str] = []
    for tag in article.find_all("span", class_="math"):
        tag.replace_with(chr(_FIRST_FORMULA + len(formulas)))
        formulas.append(tag.get_text())
    passages: list[dict[str, Any]] = []
    for block in article.find_all(_BLOCKS):
        if any(parent.name == "tr" for parent in block.parents):
            continue
        cells = block.find_all(["td", "th"]) if block.name == "tr" else [block]
        texts = [_text(cell) for cell in cells]
        if block.name == "dt" and "sig" not in block.get_attribute_list("class"):
            continue
        start: tuple[Any, Any] | None = None
        if block.name[0] == "h" and block.parent:
            start = block.parent.get("id"), texts.pop()
        elif block.name == "dt" and block.has_attr("id"):
            start, texts = (block["id"], block["id"]), []
        elif block.name == "tr" and block.has_attr("id"):
            term, meaning = texts[:2] if block.find("strong") else texts[1::-1]
            start, texts = (block["id"], term), [meaning]
        if start:
            anchor, heading = start
            passages.append({"id": anchor, "heading": heading, "prose": [], "code": []})
            if block.name == "tr" and (link := block.select_one("td:last-child a")):
                passages[-1]["chapter"] = str(link["href"]).partition(".html")[0]
        if texts and passages:
            kind = "code" if block.name in ("pre", "dt") else "prose"
            passages[-1][kind].append(" · ".join(filter(None, texts)))
    return {"formulas": formulas, "passages": passages, "figures": _figures(article)}


def _figures(article: Tag) -> dict[str, dict[str, Any]]:
    """Passages that only their number finds. A caption's words are its section's."""
    figures = {}
    for label in article.find_all("strong"):
        if (number := _FIGURE.fullmatch(_text(label))) and label.parent:
            figures[number[1]] = {
                "id": _figure_anchor(number[1]),
                "heading": number[0].rstrip("."),
                "prose": [_text(label.parent).removeprefix(number[0]).strip()],
                "code": [],
            }
    return figures


def _is_left_out(tag: Tag) -> bool:
    """What is folded or unseen, links of the theme, and formulas on their own line."""
    classes = tag.get_attribute_list("class")
    return (
        tag.name in ("details", "script", "style")
        or not {"headerlink", "viewcode-link"}.isdisjoint(classes)
        or (tag.name == "div" and "math" in classes)
    )


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())
