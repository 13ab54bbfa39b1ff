"""The one training loop. A task supplies the loss and the measurements."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import OneCycleLR
from tqdm import tqdm

from gnnbook.backend.checks import NotFiniteError, require_positive
from gnnbook.backend.units import answering_in
from gnnbook.training.seeding import frozen_modules, materialize, seeded
from gnnbook.training.stopping import History, Rule

_QUIET_SECONDS = 3  # a run that is over sooner shows no progress bar


def first_parameter(model: nn.Module) -> nn.Parameter:
    """The data follows it to its device and dtype."""
    if not any(parameter.requires_grad for parameter in model.parameters()):
        raise ValueError(
            "The model has no parameters to train. Give it a layer, or unfreeze it "
            "with model.requires_grad_()."
        )
    return next(model.parameters())


def adam(
    model: nn.Module,
    lr: float,
    weight_decay: float,
    penalized: Sequence[nn.Parameter] | None = None,
) -> torch.optim.Adam:
    """Adam with an L2 penalty on some parameters, or by default on all."""
    everything = list(model.parameters())
    penalized = everything if penalized is None else penalized
    others = [p for p in everything if not any(p is q for q in penalized)]
    groups: list[dict[str, Any]] = [
        {"params": penalized},
        {"params": others, "weight_decay": 0},
    ]
    # Other devices have no fused kernel in some versions of torch.
    fused = all(p.is_floating_point() and (p.is_cpu or p.is_cuda) for p in everything)
    return torch.optim.Adam(groups, lr, weight_decay=weight_decay, fused=fused)


def fit(
    model: nn.Module,
    loss: Callable[[], Tensor],
    measure: Callable[[], dict[str, float]],
    optimizer: torch.optim.Optimizer,
    rule: Rule,
    *,
    epochs: int,
    seed: int | None,
    progress: bool,
    steps: int = 1,
    one_cycle: bool = False,
    unit: Tensor | None = None,
    on_epoch: Callable[[int], object] | None = None,
) -> tuple[History, int]:
    """Minimize ``loss``, and return the history and the epoch that ``rule`` kept.

    An epoch is ``steps`` steps, and then ``measure`` runs, without dropout.
    """
    require_positive(epochs=epochs)
    history: History = {}
    lr = optimizer.defaults["lr"]
    peaks = [group["lr"] for group in optimizer.param_groups]
    cycle = OneCycleLR(optimizer, peaks, epochs * steps) if one_cycle else None
    materialize(model, measure, seed)
    frozen = frozen_modules(model)
    settled = [module for module in frozen if hasattr(module, "running_mean")]

    with (
        answering_in(
            unit, model, set() if seed is None else {*model.modules()} - frozen
        ),
        _restored_on_failure(model),
        seeded(model, seed),
        _without_cached_casts(),
        _progress_bar(epochs, progress) as bar,
    ):
        for epoch in range(epochs):
            with _explaining_divergence(epoch, lr):
                model.train()
                for norm in settled:
                    norm.eval()
                for _ in range(steps):
                    optimizer.zero_grad()
                    with torch.enable_grad():
                        step_loss = loss()
                        step_loss.backward()
                    optimizer.step()
                    if cycle:
                        cycle.step()
                model.eval()
                with torch.no_grad():
                    measured = measure()
                if not all(map(math.isfinite, [step_loss.item(), *measured.values()])):
                    raise NotFiniteError("The loss is not finite.")

            for name, value in measured.items():
                history.setdefault(name, []).append(value)
            bar.set_postfix(measured, refresh=False)
            bar.update()
            if on_epoch is not None:
                with torch.no_grad():
                    on_epoch(epoch)

            kept, stop = rule(history)
            if kept == epoch:
                kept_weights = _copy_weights(model)
            if stop:
                break

    model.load_state_dict(kept_weights)
    return history, kept


def _copy_weights(model: nn.Module) -> dict[str, Any]:
    state = model.state_dict()
    for name, value in state.items():
        # deepcopy would take a tenth of a small graph's epoch.
        state[name] = value.clone() if isinstance(value, Tensor) else deepcopy(value)
    return state


def _progress_bar(epochs: int, wanted: bool) -> tqdm:
    # Passing disable=False would override tqdm's own TQDM_DISABLE setting.
    off = {} if wanted else {"disable": True}
    return tqdm(total=epochs, unit="epoch", delay=_QUIET_SECONDS, leave=False, **off)


@contextmanager
def _without_cached_casts() -> Iterator[None]:
    """Autocast would go on using its first cast of each parameter, step after step."""
    was_enabled = torch.is_autocast_cache_enabled()
    torch.set_autocast_cache_enabled(False)
    try:
        yield
    finally:
        torch.clear_autocast_cache()
        torch.set_autocast_cache_enabled(was_enabled)


@contextmanager
def _restored_on_failure(model: nn.Module) -> Iterator[None]:
    weights, was_training = _copy_weights(model), model.training
    try:
        yield
    except Exception:
        model.load_state_dict(weights)
        model.train(was_training)
        model.zero_grad()
        raise


@contextmanager
def _explaining_divergence(epoch: int, lr: float) -> Iterator[None]:
    try:
        yield
    except NotFiniteError:
        raise FloatingPointError(
            f"The loss turned NaN or infinite at epoch {epoch}. Lower the learning "
            f"rate (now lr={lr:g}), or scale the features to a size near 1. The model "
            "has the weights it had before training."
        ) from None
