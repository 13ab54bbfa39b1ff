"""Mark where a line must not break, and where it may, for book.css."""

import re

from docutils import nodes
from sphinx.application import Sphinx

_CLOSING = re.compile(r"[.,;:?!)，。；：？！、）]+")
_LONG_WORD = re.compile(r"\S{28}")  # more than a phone's line may hold


def hold_punctuation(app: Sphinx, doctree: nodes.document) -> None:
    """A browser may break the line after a formula, and strand the full stop."""
    for formula in list(doctree.findall(nodes.math)):
        text = formula.next_node(descend=False, siblings=True)
        if isinstance(text, nodes.Text) and (marks := _CLOSING.match(text)):
            parent, place = formula.parent, formula.parent.index(formula)
            held = nodes.inline("", "", formula, nodes.Text(marks[0]))
            held["classes"].append("unbroken")
            parent[place : place + 2] = [held, nodes.Text(text[marks.end() :])]


def mark_breakable(app: Sphinx, doctree: nodes.document) -> None:
    for code in doctree.findall(nodes.literal):
        if _LONG_WORD.search(code.astext()):
            code["classes"].append("breakable")
