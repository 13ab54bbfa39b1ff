"""A browser may break the line after a formula, and strand the full stop."""

import re

from docutils import nodes
from sphinx.application import Sphinx

_CLOSING = re.compile(r"[.,;:?!)，。；：？！、）]+")


def hold_to_formulas(app: Sphinx, doctree: nodes.document) -> None:
    for formula in list(doctree.findall(nodes.math)):
        text = formula.next_node(descend=False, siblings=True)
        if isinstance(text, nodes.Text) and (marks := _CLOSING.match(text)):
            parent, place = formula.parent, formula.parent.index(formula)
            held = nodes.inline("", "", formula, nodes.Text(marks[0]))
            held["classes"].append("unbroken")
            parent[place : place + 2] = [held, nodes.Text(text[marks.end() :])]
