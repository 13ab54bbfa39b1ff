"""What the text in one cell means."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pandas as pd

BLANKS = " \t\n\xa0\u3000\u200b\u202f\ufeff\x1a\0"
YES, NO = {"1", "true", "yes", "y", "是"}, {"0", "false", "no", "n", "否"}
NULLS = {"\\N", "NULL"}  # a database's, which unlike NA are nobody's id or class
NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", "\\n"}
UNKNOWN = NO_VALUE | {"-1", "unknown"}  # perhaps

_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))[.,]00?")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.I | re.A)
_UNIT = r"\s*(?:[%$€£¥₹₩₽元円]|[A-Z]{1,2}\$|EUR|USD|GBP|CHF|CNY|RMB|JPY|kr\.?|zł)?\s*"
_AMOUNT = re.compile(rf"([-+(]?){_UNIT}([-+(]?)([\d.,].*?){_UNIT}([-)]?){_UNIT}")
_DAY = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?([-/.]\d{4}|/\d\d)"
_DATE = re.compile(rf"({_DAY}|\d\d?:\d\d)(\D.*)?|.*\b\d\d?:\d\d:\d\d\b.*")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d\d)*([,.' ])\d{3}(\1\d{3})*([,.]\d+)?")
_FRACTION = re.compile(r"[-+]?\d+(?:[.,' ]\d{3})*?([.,])\d+(?:[eE][-+]?\d+)?")
_THOUSAND_OR_FRACTION = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Typed(str):
    """What a workbook stores as a number, so that no decimal mark is in doubt."""


def text_of(value: Any) -> str:
    """A value from a workbook or from Python, as it would stand in a text file."""
    if isinstance(value, str):
        return value.strip(BLANKS)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | set):
        parts = sorted(value, key=str) if isinstance(value, set) else value
        return ";".join(map(text_of, parts))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value)


def key_of(value: Any) -> str:
    """The form in which ids and classes are compared: 1.0 is 1, but 007 is not 7."""
    if type(value) is str and value.isascii() and value.isalnum():  # as most ids are
        return value
    text = text_of(value)
    if text.endswith("0") and (whole := _WHOLE.fullmatch(text)):
        return whole[1]
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def category_of(value: Any) -> str:
    """Red, red and "red." are one category."""
    return unicodedata.normalize("NFKC", key_of(value)).casefold().removesuffix(".")


def in_order(keys: Iterable[str]) -> list[str]:
    """Whole numbers by size, and then everything else."""
    return sorted(sorted(keys), key=lambda k: len(k) if k.isdecimal() else math.inf)


def filled(row: Iterable[str]) -> list[str]:
    return [cell for cell in row if cell]


def bare(text: str) -> str:
    """An amount without its unit, and with its sign in front: ($5.25) is -5.25."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    if _NUMBER.fullmatch(text) or not (found := _AMOUNT.fullmatch(text)):
        return text
    sign = {"": "", "+": "", "-": "-", "()": "-"}.get(found[1] + found[2] + found[4])
    return text if sign is None else sign + found[3]


def number_of(value: Any, decimal: str = "point", whole: float = 100) -> float | None:
    """NaN for an empty cell, and ``None`` for text that is no number. 5% is 5/whole."""
    if isinstance(value, float | Typed):
        return float(value)
    if is_empty(written := text_of(value)):
        return math.nan
    text, mark = bare(written), "," if decimal == "comma" else "."
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != mark:
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text := text.replace(mark, ".")):
        return None
    return float(text) / (whole if "%" in written or "％" in written else 1)


def is_empty(text: str) -> bool:
    return text.lower() in NO_VALUE


def is_number(text: str) -> bool:
    values = (number_of(text, decimal) for decimal in ("point", "comma"))
    return any(value is not None and math.isfinite(value) for value in values)


def is_word(text: str) -> bool:
    return not is_empty(text) and not is_number(text)


def is_code(text: str) -> bool:
    """007 is a name, and not an amount."""
    return len(text) > 1 and text[0] == "0" and text.isdecimal()


def are_codes(texts: set[str]) -> bool:
    """A lone 05 among amounts of many sizes is a slip."""
    zeros = sum(map(is_code, texts))
    return zeros > 0 and (10 * zeros > len(texts) or len(set(map(len, texts))) == 1)


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def is_ambiguous(text: str) -> bool:
    """1,234 is about one, or about a thousand."""
    return _THOUSAND_OR_FRACTION.fullmatch(bare(text)) is not None


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of the unambiguous fractions use, if there are any."""
    found = (_FRACTION.fullmatch(bare(t)) for t in texts if not is_ambiguous(t))
    # A mark that comes twice, as in 1.234.567, is not the decimal one.
    votes = [(m[1] == ",") == (m[0].count(m[1]) == 1) for m in found if m]
    return ("comma" if 2 * sum(votes) > len(votes) else "point") if votes else None
