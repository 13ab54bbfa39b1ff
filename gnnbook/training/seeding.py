"""Start a run afresh from a seed, and leave the caller's random state alone."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import nn
from torch.nn.utils import parametrize


def frozen_modules(model: nn.Module) -> set[nn.Module]:
    """Those that have only frozen parameters, and all that are inside them."""
    return {
        inner
        for module in model.modules()
        if {p.requires_grad for p in module.parameters()} == {False}
        for inner in module.modules()
    }


@torch.no_grad()
def materialize(model: nn.Module, run: Callable[[], object], seed: int | None) -> None:
    """A lazy layer has nothing to copy or to redraw until it has seen its input."""
    if any(map(nn.parameter.is_lazy, [*model.parameters(), *model.buffers()])):
        was_training = model.training
        with torch.random.fork_rng([], enabled=seed is not None):
            model.eval()
            try:
                run()
            finally:
                model.train(was_training)


@contextmanager
def seeded(model: nn.Module, seed: int | None) -> Iterator[None]:
    with ExitStack() as stack:
        if seed is not None:
            # torch.manual_seed would also seed every device that the model is not on.
            stack.enter_context(torch.random.fork_rng([]))
            torch.default_generator.manual_seed(int(seed))
            for device in {p.device for p in model.parameters() if not p.is_cpu}:
                stack.enter_context(_seeded_device(device, int(seed)))
            _redraw(model)
        yield


@contextmanager
def _seeded_device(device: torch.device, seed: int) -> Iterator[None]:
    module = getattr(torch, device.type)
    before = module.get_rng_state(device)
    module.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
    try:
        yield
    finally:
        module.set_rng_state(before, device)


@torch.no_grad()
def _redraw(model: nn.Module) -> None:
    """Blank the parameters first: whatever stays blank has not been redrawn."""
    learned = {name: p for name, p in model.named_parameters() if p.requires_grad}
    before = {name: parameter.clone() for name, parameter in learned.items()}
    frozen = frozen_modules(model)
    kept: list[torch.Tensor] = [p for p in model.parameters() if not p.requires_grad]
    kept += [buffer for module in frozen for buffer in module.buffers(recurse=False)]
    copies = [tensor.clone() for tensor in kept]
    for parameter in learned.values():
        parameter.fill_(torch.nan)
    model.apply(_reset)  # children first, so that a parent has the last word
    model.apply(_restart_power_iteration)
    for tensor, copy in zip(kept, copies, strict=True):
        tensor.copy_(copy)
    missed = [name for name, parameter in learned.items() if parameter.isnan().any()]
    for name in missed:
        learned[name].copy_(before[name].where(learned[name].isnan(), learned[name]))
    if missed:
        warnings.warn(
            f"The seed cannot redraw {', '.join(missed)}, so training goes on from "
            "their present values, and the same seed may give another result. Give "
            "their module a reset_parameters method that draws them.",
            stacklevel=2,
        )


def _reset(module: nn.Module) -> None:
    """Where a weight is computed from another tensor, the draw is handed back to it."""
    if not callable(reset := getattr(module, "reset_parameters", None)):
        return
    with parametrize.cached():
        reset()
        for name, steps in getattr(module, "parametrizations", {}).items():
            if all(hasattr(step, "right_inverse") for step in steps):
                setattr(module, name, getattr(module, name))
    if hasattr(module, "weight_orig"):  # the older spectral_norm, and pruning
        module.get_parameter("weight_orig").copy_(vars(module)["weight"])


def _restart_power_iteration(module: nn.Module) -> None:
    """Both kinds of ``spectral_norm`` keep two unit vectors that belong to a weight."""
    if hasattr(module, "weight_orig") or hasattr(module, "n_power_iterations"):
        for name, vector in module.named_buffers(recurse=False):
            if name.endswith(("_u", "_v")):
                vector.normal_().div_(vector.norm())
