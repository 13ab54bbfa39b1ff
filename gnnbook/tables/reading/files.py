"""From a path to its bytes, and from bytes to text."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path

import chardet

from gnnbook.tables.reading.read_options import Format

MOST_TEXT_BYTES = 500 * 10**6
MOST_XML_BYTES = 100 * 10**6  # parsing XML takes many times its size in memory
WORKBOOK, PARQUET = b"PK\x03\x04", b"PAR1"  # their first bytes

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ENCODINGS += ["utf-32", "gb18030", "cp1252"]
_SHOWN = {"ASCII": "UTF-8", "UTF-8-SIG": "UTF-8", "GB18030": "GBK"}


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
    among = {"include_encodings": _ENCODINGS, "max_bytes": len(content) + 1}
    encoding = form.encoding or chardet.detect(content, **among)["encoding"]  # type: ignore[arg-type]
    if encoding is None:
        raise ValueError(f"{name} is not a text file. Save it as CSV (UTF-8) or xlsx.")
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeDecodeError) as error:
        mend = f"Name its encoding with {form.flag('encoding')}, or save it as UTF-8."
        cause = f"{name} cannot be read as {encoding} ({error})"
        raise ValueError(f"{cause}. {mend}") from None
    shown = _SHOWN.get(encoding.upper(), encoding.upper())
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
