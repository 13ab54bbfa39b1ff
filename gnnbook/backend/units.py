"""Let any model work with numbers near 1, and answer in the unit of its labels.

The unit is a buffer of the model, which holds each column's mean and spread: (2, T).
"""

from typing import Any

import torch
from torch import Tensor, nn

NAME = "label_unit"


def unit_of(model: nn.Module) -> Tensor | None:
    return getattr(model, NAME, None)


def set_unit(model: nn.Module, unit: Tensor | None) -> None:
    model = getattr(model, "_orig_mod", model)  # what torch.compile has wrapped
    if not hasattr(model, NAME):
        if unit is None:
            return
        model.register_forward_hook(_convert)
    model.register_buffer(NAME, unit)


def _convert(model: nn.Module, _: Any, output: Any) -> Any:
    unit = unit_of(model)
    if unit is None or not isinstance(output, Tensor):
        return output
    # An output of another shape would broadcast. Training goes on to refuse it.
    fits = output.shape[1:].numel() == unit.shape[1]
    return output * unit[1] + unit[0] if fits else output


class KeepsUnit(nn.Module):
    """A new model of this kind can load the state of one that has learned amounts."""

    def _load_from_state_dict(self, state: Any, prefix: str, *rest: Any) -> None:
        if (unit := state.get(prefix + NAME)) is not None:
            set_unit(
                self, torch.empty_like(unit, device=next(self.parameters()).device)
            )
        super()._load_from_state_dict(state, prefix, *rest)
