"""Read one sheet of an Excel workbook."""

import io
import warnings
from itertools import chain
from typing import Any

import openpyxl

from gnnbook.tables.phrases import listing
from gnnbook.tables.reading import cells, names
from gnnbook.tables.reading.read_options import Format
from gnnbook.tables.reading.table import Rows, Table, coded


def read_sheet(content: bytes, name: str, form: Format) -> Table:
    results, formulas = (_load(content, name, only) for only in (True, False))
    sheets = {t: [list(map(_text, row)) for row in results[t]] for t in results}
    title = _choose(sheets, name, form)
    both = chain(*results[title]), chain(*formulas[title])
    for result, cell in zip(*both, strict=True):
        if cell.data_type == "f" and (result.value, result.data_type) == (None, "n"):
            raise ValueError(
                f"{name}, sheet {title!r}, cell {cell.coordinate}: the formula has no "
                "stored result. Open the workbook in a spreadsheet, and save it."
            )
    rows = Rows(*coded(sheets[title]))
    return Table(name, form, unit="row", notes=[f"sheet {title!r}"], rows=rows)


def _text(cell: Any) -> str:
    text = cells.text_of(cell.value)
    return cells.Typed(text) if isinstance(cell.value, float) else text


def _load(content: bytes, name: str, results: bool) -> dict[str, list[Any]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles that it skips
            book = openpyxl.load_workbook(io.BytesIO(content), True, data_only=results)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state too few rows
            return {sheet.title: list(sheet.rows) for sheet in book.worksheets}
    except Exception as error:  # a damaged workbook can fail in any of its parsers
        cause = f"{name} cannot be read as an xlsx workbook ({error})"
        mend = "If it is a zip archive, unpack it. Or save it again as xlsx or CSV."
        raise ValueError(f"{cause}. {mend}") from None


def _choose(sheets: dict[str, list[list[str]]], name: str, form: Format) -> str:
    tops = {title: list(filter(any, rows))[:10] for title, rows in sheets.items()}
    used = [title for title in sheets if tops[title]] or list(sheets)[:1]
    ways = [
        used,
        [t for t in used if any(names.is_header(r, form.role) for r in tops[t])],
        [t for t in used if names.means(f"sheet of {form.role}", t)],
        [t for t in used if any(len(cells.filled(r)) > 1 for r in tops[t])],
    ]
    if form.sheet is not None:
        ways = [[title for title in used if title.lower() == form.sheet.lower()]]
    if title := next((titles[0] for titles in ways if len(titles) == 1), None):
        return title
    mend = f"Say which one holds the {form.role} with {form.flag('sheet')}."
    raise ValueError(f"{name} has data on the sheets {listing(used, 10)}. {mend}")
