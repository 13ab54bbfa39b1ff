"""Tell a printed table from printed prose, so that blocks.css can fit both to a phone.

A table keeps its columns, and shrinks. Any other line wraps.
"""

import html
import re
from typing import Any

from sphinx.application import Sphinx

_PRINTED = re.compile(
    r'(highlight-(?:myst-ansi|text|none) [^>]*><div class="highlight">)'
    r"<pre><span></span>([^<]*)</pre>"
)
_GAP_OR_MATRIX = re.compile(r"\S  +\S|^ +\[|^(\w+\()?\[\[")
_FIELD = re.compile(r"(?<=\S  )(?=[^\W\d])|(?<=\S   )(?=[^\W\d])")


def mark_lines(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if "body" in context:
        context["body"] = _PRINTED.sub(
            lambda block: block[1] + _marked(html.unescape(block[2])), context["body"]
        )


def in_columns(lines: list[str]) -> list[bool]:
    """For each line, whether it is a row of a table or of a matrix."""
    spaced = [bool(_GAP_OR_MATRIX.search(line)) for line in lines]
    rows = [False] * len(lines)
    for n in range(1, len(lines)):
        above, below = spaced[n - 1 : n + 1]
        # The longest entry of a column leaves no gap, but its row ends with the others.
        flush = len(lines[n - 1]) == len(lines[n])
        if (above and below) or (flush and (above or below)):
            rows[n - 1] = rows[n] = True
    return rows


def _marked(text: str) -> str:
    lines = [line.rstrip() for line in text.splitlines()]
    spans, columns = [], 1
    for line, is_row in zip(lines, in_columns(lines), strict=True):
        if is_row:
            spans.append(f'<span class="printed-row">{html.escape(line)}\n</span>')
            columns = max(columns, len(line))
        else:
            spans.append(f'<span class="printed-line">{_fields(line)}\n</span>')
    return f'<pre class="printed" style="--columns: {columns}">{"".join(spans)}</pre>'


def _fields(line: str) -> str:
    """A line such as "mean: 86%   sum: 75%" wraps between its results."""
    fields = [html.escape(field) for field in _FIELD.split(line)]
    if len(fields) == 1:
        return fields[0]
    return "".join(f"<span>{field}</span>" for field in fields)
