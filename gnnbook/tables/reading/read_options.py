"""Every guess of the reader, as an option that overrides it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Format(NamedTuple):
    """How one file is written. ``None`` means "guess"."""

    role: str  # "edges" or "nodes", with which the file's options start
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None
    decimal: str | None = None
    sheet: str | None = None
    comment: str | None = None
    # What a saved model remembers of its training's file:
    named: bool | None = None  # whether it had a header
    first: list[int] | None = None  # the `layout.checksums` of its header flag's row
    marks: Mapping[str, str] = {}  # each column's decimal mark
    earlier_separator: str | None = None
    whole: float = 100  # how many percent make 1

    def flag(self, name: str) -> str:
        return f"--{self.role}-{name}"


def option(text: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": text})


WHOLE_GRAPHS = ["pajek", "graphml", "gexf", "gml"]
_FORMATS = ["table", "matrix", "adjlist", "sif", "mtx", *WHOLE_GRAPHS]
_COMMENT = "The mark that starts a line of comment, or none."
_ENCODING = "The file's encoding, such as utf-8, gbk or cp1252."
_SEPARATOR = "One character, or tab, or space."
_HEADER = "The number of the line with the columns' names, or 0 for none."
_DECIMAL = "The decimal mark: point or comma."
_SHEET = "The name of the workbook's sheet."


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    id: str | None = option("The nodes' column of ids.")
    source: str | None = option("The edges' column of senders.")
    target: str | None = option("The edges' column of receivers.")
    weight: str | None = option("The edges' column of weights.")
    unweighted: bool = option("Give every edge the weight 1.", False)
    directed: bool = option("Let only the target hear the source.", False)
    combine: str | None = option("Merge a repeated edge's weights: sum, mean or max.")
    missing: str | None = option("A value that stands for an empty cell, such as -1.")
    bipartite: bool = option("Sources and targets are two kinds of node.", False)
    nodes_kind: str | None = option("Which kind the nodes' ids are: source or target.")
    edges_format: str | None = option(f"One of {', '.join(_FORMATS)}.")
    edges_encoding: str | None = option(_ENCODING)
    edges_separator: str | None = option(_SEPARATOR)
    edges_header: int | None = option(_HEADER)
    edges_decimal: str | None = option(_DECIMAL)
    edges_sheet: str | None = option(_SHEET)
    edges_comment: str | None = option(_COMMENT)
    nodes_encoding: str | None = option(_ENCODING)
    nodes_separator: str | None = option(_SEPARATOR)
    nodes_header: int | None = option(_HEADER)
    nodes_decimal: str | None = option(_DECIMAL)
    nodes_sheet: str | None = option(_SHEET)
    nodes_comment: str | None = option(_COMMENT)

    def __post_init__(self) -> None:
        require_choice("--combine", self.combine, ["sum", "mean", "max"])
        require_choice("--edges-format", self.edges_format, _FORMATS)
        require_choice("--nodes-kind", self.nodes_kind, ["source", "target"])
        if self.unweighted and self.weight is not None:
            raise ValueError("--weight and --unweighted contradict each other.")
        for form in (self.format_of(role, {}) for role in ("edges", "nodes")):
            require_choice(form.flag("decimal"), form.decimal, ["point", "comma"])
            if form.header is not None and form.header < 0:
                raise ValueError(f"{form.flag('header')} must be 0 or more.")

    def format_of(self, role: str, earlier: Any) -> Format:
        flags = (getattr(self, f"{role}_{name}") for name in Format._fields[1:7])
        first = earlier.get(f"{role}_header")
        return Format(role, *flags)._replace(first=first, **earlier.get(role, {}))


def require_choice(flag: str, value: object, choices: list[str]) -> None:
    if value is not None and value not in choices:
        raise ValueError(f"{flag} must be one of {', '.join(choices)}, not {value!r}.")
