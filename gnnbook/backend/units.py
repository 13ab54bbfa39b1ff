"""Let any model work with numbers near 1, and answer in the unit of its labels.

The unit is a buffer of the model, which holds each column's mean and spread: (2, T).
"""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn

NAME = "label_unit"


@contextmanager
def answering_in(
    unit: Tensor | None, model: nn.Module, redrawn: Set[nn.Module]
) -> Iterator[None]:
    """Give the model that unit, and take theirs from its parts that start afresh."""
    before = {part: getattr(part, NAME, None) for part in {model, *redrawn}}
    # Going on with similar labels, as on another part of a graph, keeps the unit.
    keep = model not in redrawn and _similar(before[model], unit)
    for part in redrawn:
        _set_unit(part, None)
    _set_unit(model, before[model] if keep else unit)
    try:
        yield
    except Exception:
        for part, old in before.items():
            _set_unit(part, old)
        raise


def _similar(old: Tensor | None, new: Tensor | None) -> bool:
    if old is None or new is None or old.shape != new.shape:
        return False
    shift, ratio = (new[0] - old[0]) / old[1], new[1] / old[1]
    return bool(((shift.abs() < 10) & (ratio.log10().abs() < 1)).all())


def _set_unit(model: nn.Module, unit: Tensor | None) -> None:
    model = getattr(model, "_orig_mod", model)  # what torch.compile has wrapped
    if not hasattr(model, NAME):
        if unit is None:
            return
        model.register_forward_hook(_convert)
    model.register_buffer(NAME, unit)


def _convert(model: nn.Module, _: Any, output: Any) -> Any:
    unit = getattr(model, NAME)
    if unit is None or not isinstance(output, Tensor):
        return output
    # An output of another shape would broadcast. Training goes on to refuse it.
    fits = output.shape[1:].numel() == unit.shape[1]
    return output * unit[1] + unit[0] if fits else output


class KeepsUnit(nn.Module):
    """A new model of this kind can load the state of one that has learned amounts."""

    def _load_from_state_dict(self, state: Any, prefix: str, *rest: Any) -> None:
        if (unit := state.get(prefix + NAME)) is not None:
            _set_unit(self, unit.to(next(self.parameters()).device, copy=True))
        elif all(prefix + name in state for name, _ in self.named_parameters()):
            _set_unit(self, None)  # a whole state from before any regression
        super()._load_from_state_dict(state, prefix, *rest)
