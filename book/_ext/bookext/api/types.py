"""Show types by their short names, and say what is meant where the code says Any."""

import dataclasses
import inspect
import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation

_ARRAYS = (
    "a classes clues edge_features edge_index marked mines parts receivers senders "
    "test train val values w weights x y z"
)
# By the name of the parameter. A test fails if a new one is missing here.
_MEANT = dict.fromkeys(_ARRAYS.split(), "ArrayLike") | {
    "edges": "str | PathLike | DataFrame | nx.Graph | Data",
    "class_weights": "Literal['balanced'] | ArrayLike",
    "kinds": "ArrayLike | Literal[False]",
    "nodes": "str | PathLike | DataFrame",
    "pairs": "tuple[Hashable, Hashable]",
    **dict.fromkeys(["chances", "positions", "scores", "snapshots"], "ArrayLike"),
}
_MEANT_IN_ONE = {
    "gnnbook.NodeData": {"x": "ArrayLike | None"},
    "gnnbook.Graph.from_networkx": {"edge_features": "str | ArrayLike"},
    "gnnbook.plot.matrix": {"values": "ArrayLike | ~gnnbook.Graph"},
}
_REWRITES = {
    r"~(?!gnnbook)[\w.]+\.(\w+)": r"\1",
    r"~gnnbook\.(plot\.)?[\w.]+\.(\w+)": r"~gnnbook.\1\2",
    r"(\*\*\w+): Any": r"\1",
    r"\bPathLike\[str\]": "PathLike",
    r" \| ndarray\[.*?dtype\[Any\]\]": " | ArrayLike",
    r"Graph, Any, Any\]": "Graph, ArrayLike, ArrayLike]",  # a sample of a batch
    r"Graph, Tensor, Any\]": "Graph, Tensor, int | float | list[float]]",
    r"Tensor\], Any\]": "Tensor], ArrayLike]",  # the answer to an exercise
    r"tuple\[Any, \.\.\.\]": "tuple[Graph, Tensor, float] | tuple[str, float]",
    r"\bTask\b": "Literal['classification', 'regression', 'multilabel']",
    r"\bReduction\b": "Literal['sum', 'mean', 'max']",
    r"\bModule\b": "nn.Module",
    r"\bdevice \|": "torch.device |",
    r"torch\.torch\.": "torch.",
}


def shorten_signature(
    app: Sphinx,
    kind: str,
    name: str,
    value: object,
    options: Any,
    parameters: str | None,
    returned: str | None,
) -> tuple[str | None, str | None]:
    meant = _MEANT | _MEANT_IN_ONE.get(name, {})

    def explain(match: re.Match[str]) -> str:
        parameter, container, none = match.groups("")
        told = meant.get(parameter, "Any")
        return f"{parameter}: {container}{told}{none and ' | None = None'}"

    def evaluate(constant: re.Match[str]) -> str:
        return repr(getattr(inspect.getmodule(value), constant[0]))

    parameters = parameters and re.sub(r"(?<== )[A-Z]+_[A-Z_]+", evaluate, parameters)
    vague = r"(\w+): (\w+\[(?:\w+, )?)?Any( = None)?"
    return (
        parameters and re.sub(vague, explain, _short(parameters)),
        returned and _short(returned),
    )


def add_to_attributes(
    app: Sphinx, kind: str, name: str, value: object, options: Any, lines: list[str]
) -> None:
    """Give the attributes of a result the types of its fields."""
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if not field.name.startswith("_"):
                told = _short(stringify_annotation(field.type, "smart"))
                last = max(n for n, line in enumerate(lines) if line)
                lines.insert(last + 1, f":vartype {field.name}: {told}")


def _short(text: str) -> str:
    for pattern, replacement in _REWRITES.items():
        text = re.sub(pattern, replacement, text)
    return text
