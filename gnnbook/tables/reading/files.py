"""From a path to its bytes, and from bytes to text."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from gnnbook.tables.reading.read_options import Format

MOST_TEXT_BYTES = 500 * 10**6
MOST_XML_BYTES = 100 * 10**6  # parsing XML takes many times its size in memory
WORKBOOK, PARQUET = b"PK\x03\x04", b"PAR1"  # their first bytes

# The earlier wins a tie, because GB2312, the core of GBK, seldom fits by chance.
_ORDER = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "gb2312", "cp1252"]
_ORDER += ["gb18030"]  # not ascii, with which the library may leave cp1252 untried
_NO_ASCII = dict.fromkeys(range(128))


def read_bytes(path: Path, whole: bool) -> bytes:
    """A file's contents, unpacked if they are gzipped, unless they are too large."""
    limit = MOST_XML_BYTES if whole else MOST_TEXT_BYTES
    try:
        _require_size(path, path.stat().st_size, limit)
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
            _require_size(path, len(content), limit)
        if content.startswith(WORKBOOK):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            _require_size(path, sum(part.file_size for part in parts), MOST_XML_BYTES)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is cut off or damaged ({error}).") from None
    except OSError as error:
        raise type(error)(f"Cannot read {path}: {error.strerror}.") from None
    return content


def decode(content: bytes, name: str, form: Format) -> tuple[str, str]:
    """The text, and its encoding with a word that would show a wrong guess."""
    how = {"threshold": 2, "enable_fallback": False, "preemptive_behaviour": False}
    fits = from_bytes(content, chunk_size=20_000, cp_isolation=_ORDER, **how)  # type: ignore[arg-type]
    mess = {each: fit.chaos for fit in fits for each in fit.could_be_from_charset}
    best = min(mess, key=lambda e: (e != "utf_8", mess[e], _ORDER.index(e)), default="")
    beyond_ascii = content.decode("utf-8", "replace").translate(_NO_ASCII)
    if 0 < 4 * beyond_ascii.count("\ufffd") <= len(beyond_ascii):
        best = "utf_8"  # but damaged, so that it fails below
    mend = f"Name its encoding with {form.flag('encoding')}, or save it as UTF-8."
    if not (encoding := form.encoding or best.replace("gb2312", "gb18030")):
        raise ValueError(f"{name} is not a text file or xlsx, or is damaged. {mend}")
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeDecodeError) as error:
        cause = f"{name} cannot be read as {encoding} ({error})"
        raise ValueError(f"{cause}. {mend}") from None
    shown = encoding.upper().replace("_", "-").replace("GB18030", "GBK")
    if not text.isascii() and (odd := re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", text)):
        shown += f" (if {odd[0]!r} looks wrong, pass {form.flag('encoding')})"
    return text, shown


def _require_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(
            f"{path} holds more than {limit // 10**6} MB when unpacked, which is the "
            f"limit for its format. A CSV file may hold {MOST_TEXT_BYTES // 10**6} MB. "
            "Beyond that, use a part of the graph, or Graph.from_edge_index in Python."
        )
