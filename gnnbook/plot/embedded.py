"""Pack a figure's data, script and still picture into one piece of HTML."""

import base64
import html
import io
import json
import os
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from gnnbook.backend.drafts import replacing

_WEB = files("gnnbook.plot") / "web"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)
_UNNEEDED = re.compile(r"^(export | *(//.*)?\n| +)", re.MULTILINE)  # notebooks store it


class Explorable:
    """A figure that responds. A notebook shows it, with no kernel or network needed.

    Where scripts are off, as in a notebook that is not trusted, it is a still picture.
    """

    def __init__(self, kind: str, state: dict[str, Any], still: Axes, alt: str) -> None:
        figure, picture = still.figure, io.BytesIO()
        assert isinstance(figure, Figure)
        figure.savefig(picture, format="png", dpi=130)
        plt.close(figure)
        data = json.dumps(state, separators=(",", ":"), allow_nan=False)
        self._kind = kind
        self._html = (
            f'<gnnbook-{kind} data-lm-suppress-shortcuts="true" '
            f'data-state="{html.escape(data)}">'
            f'<img alt="{html.escape(alt)}" style="max-width:100%;background:white" '
            f'src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
            f"</gnnbook-{kind}>\n{script(kind)}"
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a web page that holds the figure and needs no other file."""
        page = (
            '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{self._kind}</title>\n{self._html}</html>\n"
        )
        with replacing(Path(path)) as draft:
            draft.write_text(page, "utf-8")

    def _repr_html_(self) -> str:
        return self._html

    def __repr__(self) -> str:
        return f"Explorable({self._kind!r})"


def swatch(colour: str) -> dict[str, Any]:
    """A node's fill, and whether white letters stand out on it more than dark ones."""
    luminance = np.power(to_rgb(colour), 2.2) @ [0.2126, 0.7152, 0.0722]
    return {"fill": colour, "dark": bool(luminance < 0.21)}


def script(kind: str) -> str:
    """A figure's modules in one block, since a notebook cannot import files."""
    modules: dict[str, str] = {}

    def include(name: str) -> None:
        source = (_WEB / f"{name}.js").read_text("utf-8")
        for needed in _IMPORT.findall(source):
            include(needed)
        modules[name] = _UNNEEDED.sub("", _IMPORT.sub("", source))

    include("host")
    include(kind)
    style = json.dumps(" ".join((_WEB / "figure.css").read_text("utf-8").split()))
    start = f'define("gnnbook-{kind}", {style}, build);\n'
    return f"<script>(() => {{\n{''.join(modules.values())}{start}}})();</script>"
