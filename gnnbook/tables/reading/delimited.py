"""Cut a text file into rows of cells, and tell its comments from its data."""

import csv
import io
import re
from collections import Counter
from itertools import chain, islice
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from gnnbook.tables.phrases import listing
from gnnbook.tables.reading import cells, files, names
from gnnbook.tables.reading.read_options import Format
from gnnbook.tables.reading.table import END, SAMPLE, Rows, Table, coded, require_size

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_SEPARATORS |= {"，": "full-width commas"}
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_MARK = r"#+|%+|//|```"
_SIGNATURES = {
    r"((?i:creator|version)\b.*\s+)*graph\s*\[": "GML. Pass --edges-format gml",
    r"(%.*\s+)*(?i:\*(vertices|network))\b": "Pajek. Pass --edges-format pajek",
    r"%+MatrixMarket": "Matrix Market. Pass --edges-format mtx",
    r"version \S*git-lfs": "a Git LFS pointer. Fetch the file with git lfs pull",
    r"<[?!a-zA-Z][^>]*>\s*(<|$)": "HTML or XML. See --edges-format, or save it as CSV",
    r"\|.*\s+\|[ :]*---": "a table in Markdown. Save it as CSV",
    r'[\[{]\s*[\[{"]': "JSON. Save it as CSV",
}


def read_sheet(content: bytes, name: str, form: Format) -> Table:
    text, encoding = files.decode(content, name, form)
    for signature, kind in _SIGNATURES.items():
        if re.match(rf"\s*(?:{signature})", text[:2000]):
            raise ValueError(f"{name} is no table. It looks like {kind}.")
    separator = _SPELLED.get(form.separator or "", form.separator)
    separator = separator or _guess_separator(text, name, form)
    if len(separator) != 1 or separator in '"\n\r':
        raise ValueError(f"{form.flag('separator')} must be a character, tab or space.")
    notes = [encoding, (_SEPARATORS | {" ": "spaces"}).get(separator, repr(separator))]
    notes += ["marked as bipartite"] * bool(re.match(r"%+ *bip\b", text))  # by KONECT
    sheet = Table(name, form, notes=notes, separator=separator)
    text, marked = _find_marks(text.replace("\r\n", "\n").replace("\r", "\n"), sheet)
    _cut(text, sheet)
    if marked:
        _drop_comments(sheet, marked)
    return sheet


def _find_marks(text: str, sheet: Table) -> tuple[str, dict[int, str]]:
    """The lines that start like a comment, outside of quotes, and their marks."""
    given, marked, line, position = sheet.form.comment, {}, 1, 0
    mark = {None: _MARK, "none": "(?!)"}.get(given, re.escape(given or ""))
    quoted = rf'(?<![^\s{re.escape(sheet.separator)}])"(?:[^"]++|"")*+"'

    def note(found: re.Match[str]) -> str:
        nonlocal line, position
        if found[1]:
            line, position = line + text.count("\n", position, found.end()), found.end()
            marked[line] = found[1]
        return found[0].replace('"', "") if found[1] and found[2] else found[0]

    if re.search(rf"\n *(?:{mark})", f"\n{text}"):
        remark = ".*" if given else "[ \t].*|"
        text = re.sub(rf"(?m)^ *({mark})({remark})|{quoted}", note, text)
    if sheet.separator == " ":  # tabs count as spaces, and a comment may follow data
        text = re.sub(rf"({quoted})|\t", r"\1 ", text) if "\t" in text else text
        after = "" if given == "none" else r"|(?<=\S) +#( .*)?$"
        text = re.sub(rf"(?m)({quoted})| +${after}", r"\1", text)
    return text, marked


def _cut(text: str, sheet: Table) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), files.MOST_TEXT_BYTES))
    text = text.removesuffix("\n") + "\n\n"  # only an open quote can swallow this line
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    parser = csv.reader(lines, delimiter=sheet.separator, skipinitialspace=True)
    first = list(islice(parser, SAMPLE))
    require_size(sheet.name, text.count("\n"), median_low(map(len, first)))
    codes, distinct = _short_cells(text, sheet.separator) or coded(chain(first, parser))
    rows = sheet.rows = Rows(codes, distinct, text=True)
    if any(rows[last := rows.lines[-1]]):
        place = f"{sheet.name}, line {last}"
        raise ValueError(f"{place}: a quotation mark is never closed. Close it.")
    sheet.skipped["continued"] = int(last) - len(rows.lines)
    rows.lines = rows.lines[:-1]


def _short_cells(text: str, separator: str) -> Any:
    """What `coded` gives, but thrice as fast, by comparing eight bytes at a time."""
    if '"' in text or (separator == " " and ("  " in text or "\n " in f"\n{text}")):
        return None
    column = f"\n{text}".replace("\n", f"\n{END}\n").replace(separator, "\n").encode()
    plain = {"header": None, "sep": '"', "quoting": 3, "skip_blank_lines": False}
    packed = pd.read_csv(io.BytesIO(column[1:]), dtype="S24", na_filter=False, **plain)
    packed = np.asarray(packed[0], "S24")
    words, codes = packed.view(np.uint64).reshape(-1, 3).T, np.zeros(len(packed), int)
    if packed.view(np.uint8)[23::24].any():  # a cell may have been cut off
        return None
    for word in filter(np.any, words):
        within = pd.factorize(word)[0]
        codes = pd.factorize(codes * len(word) + within)[0] if codes.any() else within
    distinct = np.empty(codes.max() + 1, "S24")
    distinct[codes] = packed
    return codes, [cell.decode() for cell in distinct.tolist()]


def _drop_comments(sheet: Table, marked: dict[int, str]) -> None:
    """A header may stand behind a mark, and #python may be an id. If it is, it stands
    among the data, in a row like theirs, and is not one of them commented out."""
    rows, form = sheet.rows, sheet.form
    plain = [n for n in rows.lines[: SAMPLE + len(marked)] if n not in marked]
    plain = [n for n in plain if any(rows[n])]
    sample, top = [rows[n] for n in plain[1:] or plain or marked], min(plain, default=0)
    tags = [n for n in marked if re.match(r"[#%]\w", rows[n][0]) and any(rows[n][1:])]
    tags = [n for n in tags if len(rows[n]) in map(len, sample) and not form.comment]
    known = set(rows.texts[np.unique(rows.grid(2))]) if tags else set()
    among_data = any(n > top and rows[n][0][1:] not in known for n in tags)
    if among_data and not all(cells.is_number(row[0]) for row in sample):
        shown, flag = listing({rows[n][0]: n for n in tags}), form.flag("comment")
        sheet.notes.append(f"{shown} read as data (for comments, pass {flag} MARK)")
        marked = {n: marked[n] for n in sorted(marked.keys() - tags)}
    for line in [n for n in marked if n < top or n == form.header]:
        rest = rows[line][0].removeprefix(marked[line]).strip()
        row = (rest, *rows[line][1:])[sheet.separator == " " and not rest :]
        named = names.is_header(row, form.role) or names.pairs(row)
        fits = named and form.header is None and len(row) in map(len, sample)
        if fits or line == form.header:
            places, rows.texts = pd.factorize(np.append(rows.texts, rest))
            rows.codes[rows.starts[line]] = places[-1]
            rows.starts[line] = rows.stops[line] - len(row)
            del marked[line]
    sheet.skip(list(marked), "comment")


def _guess_separator(text: str, name: str, form: Format) -> str:
    head = "".join(m[0] for m in islice(re.finditer(r".+?([\r\n]+|$)", text), SAMPLE))
    hidden = rf'(?m)^ *({_MARK})[ \t][^\r\n]*|(?<![^\s,;|])"[^"]*"'
    unquoted = re.sub(hidden, lambda found: "" if found[1] else "x", head)
    lines = [line for line in unquoted.splitlines() if line.strip(cells.BLANKS + ",;|")]

    def steadiness(separator: str | None) -> int:
        """How many lines it would cut into the same number of cells, more than one."""
        lengths = Counter(len(line.split(separator)) for line in lines)
        return max((n for length, n in lengths.items() if length > 1), default=0)

    best = max(_SEPARATORS, key=steadiness)
    # Commas between digits may be decimal marks, or pack numbers into one cell.
    loose = [re.search(r"(?<!\d),|,(?![-\d])|^[^\s;]*,", line) for line in lines]
    inner_commas = 2 * sum(map(bool, loose)) < len(lines)
    if best == "," and inner_commas and steadiness(None) >= steadiness(","):
        return " "
    if best == ";" and steadiness(",") == steadiness(";") and not inner_commas:
        mend = f"Pass {form.flag('separator')} comma, or else semicolon."
        raise ValueError(f"{name} has both commas and semicolons in its lines. {mend}")
    if 2 * sum(best in line for line in lines) >= max(len(lines), 1):
        return best
    return " " if 3 * sum(len(line.split()) > 1 for line in lines) > len(lines) else ","
