"""What the figures share: colours, panels, and how numbers and names are written."""

from collections.abc import Hashable, Sequence
from functools import cache
from types import MappingProxyType
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from gnnbook.backend.arrays import as_tensor
from gnnbook.backend.checks import first_non_finite
from gnnbook.backend.node_lists import read_positions

Array = NDArray[Any]

# From the palettes of Okabe and Ito and of Paul Tol, made for colour-blind readers.
COLOURS = MappingProxyType(
    {
        "receiver": "#E69F00",
        "sender": "#56B4E9",
        "other": "#E8EAED",
        "ink": "#22272E",
        "GCN": "#0072B2",
        "GAT": "#D55E00",
        "MLP": "#7A818A",
    }
)
INK, FAINT = COLOURS["ink"], "#B9BEC5"
_SERIES = (
    "#332288", "#44AA99", "#DDCC77", "#CC6677", "#117733",
    "#88CCEE", "#882255", "#999933", "#AA4499",
)  # fmt: skip

_SHADES = LinearSegmentedColormap.from_list("shades", ["#117733", "white", "#5E4FA2"])
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC")


def use_style() -> None:
    """Give your own matplotlib figures the book's look. The plots here have it."""
    mpl.rcParams.update(
        {
            "axes.prop_cycle": mpl.rcsetup.cycler(color=_SERIES),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 12,
            "font.size": 10.5,
            "legend.frameon": False,
        }
    )


def panels(
    widths: int | Sequence[float] = 1, *, size: tuple[float, float] = (7.2, 2.8)
) -> list[Axes]:
    """A new figure with a row of axes.

    Args:
        widths: The number of panels, or their relative widths.
        size: The figure's width and height in inches.
    """
    ratios = [1.0] * widths if isinstance(widths, int) else list(widths)
    figure = plt.figure(figsize=size, layout=ConstrainedLayoutEngine(wspace=0.07))
    return list(figure.subplots(1, len(ratios), width_ratios=ratios, squeeze=False)[0])


def prepare(ax: Axes | None, title: str | None, size: tuple[float, float]) -> Axes:
    if ax is None:
        [ax] = panels(size=size)
    ax.spines[["top", "right"]].set_visible(False)
    set_title(ax, title)
    return ax


def set_title(ax: Axes, title: str | None, pad: float = 6) -> None:
    if title is not None:
        ax.set_title(title, pad=pad, fontfamily=_fonts())


def to_array(values: Any, name: str) -> Array:
    tensor = as_tensor(values, name).detach().cpu().to_dense()
    if (place := first_non_finite(tensor)) is not None:
        raise ValueError(f"{name}{place} is NaN or infinite. Fill it in or remove it.")
    return tensor.double().numpy()


def to_list(values: Any) -> list[Any]:
    return list(values.tolist() if hasattr(values, "tolist") else values)


def require_one_each(values: Sequence[Any] | Array, name: str, count: int) -> None:
    if len(values) != count:
        raise ValueError(f"{name} has {len(values)} entries, but needs {count}.")


def series_colour(index: int) -> str:
    return _SERIES[index % len(_SERIES)]


def class_numbers(classes: Any, count: int) -> dict[Any, int]:
    """Each class's place in the palette. Class 2 keeps its own if class 1 is absent."""
    labels = to_list(classes)
    require_one_each(labels, "classes", count)
    if not all(isinstance(label, Hashable) for label in labels):
        raise ValueError("classes must hold one label per node. Flatten it.")
    if all(isinstance(label, int) for label in labels):
        return {label: label for label in sorted(set(labels))}
    return {label: i for i, label in enumerate(sorted(set(labels), key=str))}


def class_colours(classes: Any, count: int) -> dict[Any, str]:
    return {
        label: series_colour(number) if number >= 0 else COLOURS["other"]
        for label, number in class_numbers(classes, count).items()
    }


def marked_rows(marked: Any, count: int) -> list[int]:
    """Positions from a list of positions or a boolean mask."""
    rows, nodes = to_list(marked), range(count)
    return read_positions(rows, "marked", nodes, False, "", masks=True).tolist()


def shades(values: Array, limit: float | None = None) -> ScalarMappable:
    """White at 0, purple above and green below."""
    if limit is not None and not limit > 0:
        raise ValueError(f"limit must be above 0, not {limit!r}.")
    limit = limit or float(np.abs(values).max(initial=0)) or 1.0
    return ScalarMappable(Normalize(-limit, limit), _SHADES)


def add_colourbar(ax: Axes, scale: ScalarMappable, values: Array) -> None:
    bar = ax.figure.colorbar(scale, ax=ax, shrink=0.7)
    if values.min() >= 0:
        bar.ax.set_ylim(bottom=0)


def disc(fill: str = "none", outline: float = 0.9, size: float = 9) -> Line2D:
    """A node, as a key shows it."""
    return Line2D([], [], ls="", marker="o", ms=size, mfc=fill, mec=INK, mew=outline)


def add_key(ax: Axes, entries: Sequence[tuple[Any, str]], columns: int) -> None:
    """Name marks below the axes. Both editions show it, so use symbols and numbers."""
    legend = ax.legend(
        [mark for mark, _ in entries],
        [" "] * len(entries),  # matplotlib would drop a name that starts with _
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=columns,
        frameon=False,
        fontsize=9,
        handletextpad=0.2,
        columnspacing=1,
    )
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, **literal())


def ink_on(background: Any) -> str:
    luminance = np.dot(to_rgb(background), [0.299, 0.587, 0.114])
    return INK if luminance > 0.55 else "white"


def number(value: float) -> str:
    """At most two decimals, and no trailing zeros."""
    if value and not 0.005 <= abs(value) < 1e5:
        text = f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e")
    else:
        text = f"{value + 0:.{2 if abs(value) < 100 else 0}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    return text.replace("-", "−")


def literal() -> dict[str, Any]:
    """Text options for users' names, in which a dollar sign is not TeX."""
    return {"parse_math": False, "fontfamily": _fonts()}


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["sans-serif", *(font for font in _CJK_FONTS if font in installed)]
