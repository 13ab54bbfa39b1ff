"""How each row of the tables is built and trained."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.extensions.appnp import APPNP
from gnnbook.extensions.deep import DeepNetwork
from gnnbook.models import GAT, GCN, MLP
from gnnbook.papers import variants
from gnnbook.propagation import add_self_loops, mean_normalize, symmetric_normalize
from gnnbook.tasks.edge_split import split_edges
from gnnbook.tasks.links import GAE, LinkRun, train_links
from gnnbook.tasks.node_data import NodeData
from gnnbook.tasks.nodes import train_until
from gnnbook.training import stopping
from gnnbook.training.loop import adam
from gnnbook.training.objectives import RANKING
from gnnbook.training.runs import Run, fit_rows

Build = Callable[[int, int], nn.Module]  # from the numbers of features and classes

_L2 = 5e-4
_EPOCHS_WITHOUT_VALIDATION = 300


@dataclass(frozen=True)
class Recipe:
    build: Build
    lr: float
    epochs: int
    penalized: Callable[[nn.Module], list[nn.Parameter]]
    rule: Callable[[Callable[[], float]], stopping.Rule]  # given the L2 penalty


def _first_layer(model: nn.Module) -> list[nn.Parameter]:
    return list(model.get_submodule("layers.0").parameters())


def _everything(model: nn.Module) -> list[nn.Parameter]:
    return list(model.parameters())


def _gcn_paper(build: Callable[..., nn.Module], **options: object) -> Recipe:
    return Recipe(
        lambda features, classes: build(features, 16, classes, **options),
        lr=0.01,
        epochs=200,
        penalized=_first_layer,
        rule=partial(stopping.rising_loss, 10),
    )


def _gat_paper(build: Build) -> Recipe:
    return Recipe(
        build,
        lr=0.005,
        epochs=100_000,
        penalized=_everything,
        rule=lambda _: stopping.both_at_best(100),
    )


def _ladder(
    build: Callable[..., nn.Module], width: int = 64, **options: object
) -> Recipe:
    """One width, budget and rule for all six steps. The rule goes by accuracy, because
    unnormalized sums are overconfident, and their loss rises while they still improve.
    """
    return Recipe(
        lambda features, classes: build(features, width, classes, **options),
        lr=0.01,
        epochs=300,
        penalized=_everything,
        rule=lambda _: stopping.highest_accuracy,
    )


RECIPES = {
    "cheb-3": _gcn_paper(variants.chebyshev, order=3),
    "cheb": _gcn_paper(variants.chebyshev, order=2),
    # Order 1 is XW₀ − S₀XW₁, and the sign of a learned matrix does not matter.
    "first-order": _gcn_paper(variants.chebyshev, order=1),
    "single-parameter": _gcn_paper(
        variants.fixed, weighting=lambda g: add_self_loops(symmetric_normalize(g))
    ),
    "gcn": _gcn_paper(GCN, bias=False),
    "neighbours-only": _gcn_paper(variants.fixed, weighting=symmetric_normalize),
    "mlp": _gcn_paper(MLP, bias=False),
    "gat": _gat_paper(variants.paper_gat),
    # An ordinary GCN, which has dropout only on each layer's input.
    "gcn-64": _gat_paper(
        lambda features, classes: GCN(
            features, 64, classes, activation=F.elu, dropout=0.6
        )
    ),
    "gat-uniform": _gat_paper(variants.uniform_gat),
    "step-1": _ladder(variants.fixed, weighting=lambda g: g),
    "step-2": _ladder(variants.fixed, weighting=add_self_loops),
    "step-3": _ladder(
        variants.fixed, weighting=lambda g: mean_normalize(add_self_loops(g))
    ),
    "step-4": _ladder(GCN, bias=False),
    "step-5": _ladder(GAT, heads=1, activation=F.relu, bias=False),
    "step-6": _ladder(GAT, 8, heads=8, activation=F.relu, bias=False),
    "appnp": Recipe(
        lambda features, classes: APPNP(features, 64, classes),
        lr=0.01,
        epochs=200,
        penalized=_everything,
        rule=lambda _: stopping.lowest_loss(None),
    ),
    "gcn-karate": Recipe(
        variants.karate_gcn,
        lr=0.01,
        epochs=300,
        penalized=_first_layer,  # as in the rest of the paper; the appendix is silent
        rule=lambda _: stopping.last_epoch,
    ),
}


def train_recipe(
    name: str,
    data: NodeData,
    *,
    seed: int = 0,
    device: torch.device | str = "cpu",
    progress: bool = True,
) -> Run:
    """Build and train a model exactly as a table of the book does.

    Every recipe divides each node's features by the sum of their absolute values.
    Without validation nodes there is no early stopping, and it trains for 300 epochs.

    Args:
        name: ``"gcn"`` or ``"gat"`` for the papers' main models. ``"cheb-3"``,
            ``"cheb"`` (order 2), ``"first-order"``, ``"single-parameter"``,
            ``"neighbours-only"`` or ``"mlp"`` for the other rows of the GCN paper's
            Table 3, and ``"gcn-karate"`` for its appendix. ``"gcn-64"`` or
            ``"gat-uniform"`` for two controls that are trained like the GAT: a GCN of
            64 units, and a GAT whose attention is uniform. ``"step-1"`` to ``"step-6"``
            for this book's six steps under one protocol. ``"appnp"`` for chapter 12.
        data: The graph, features, labels and split.
        seed: Draws the weights and the dropout.
        device: Where to train.
        progress: Whether a run shows a progress bar once it has taken three seconds.
    """
    if name not in RECIPES:
        raise ValueError(f"There is no recipe {name!r}. Use one of {list(RECIPES)}.")
    if not isinstance(data, NodeData):
        raise TypeError(
            f"data must be a NodeData, such as cora(), not a {type(data).__name__}."
        )
    recipe = RECIPES[name]
    with torch.random.fork_rng([]):
        model = recipe.build(data.num_features, data.num_classes).to(device)
    penalized = recipe.penalized(model)

    def penalty() -> float:
        return _L2 / 2 * sum(p.detach().square().sum().item() for p in penalized)

    validated = len(data.val) > 0
    split = {"train": data.train, "val": data.val, "test": data.test}
    return train_until(
        recipe.rule(penalty) if validated else stopping.last_epoch,
        model,
        NodeData(data.graph, _normalize_rows(data.x), data.y, ids=False, **split),
        adam(model, recipe.lr, _L2, penalized),
        epochs=recipe.epochs if validated else _EPOCHS_WITHOUT_VALIDATION,
        seed=seed,
        progress=progress,
    )


def link_recipe(name: str, data: NodeData, seed: int, device: torch.device) -> LinkRun:
    """The GAE paper's: unscaled features, the last epoch, and a split for each seed."""
    model = GAE(data.num_features, variational=name == "vgae").to(device)
    split = split_edges(data.graph, seed=seed)
    return train_links(model, split, data.x, seed=seed, keep_best=False, progress=False)


def deep_recipe(
    data: NodeData, seed: int, device: torch.device, epochs: int = 2000
) -> tuple[float, int]:
    """Luo, Shi and Wu's for Minesweeper. Returns the test AUC and the epochs run."""
    model = DeepNetwork(data.num_features, 64, data.num_classes, depth=12).to(device)
    graph, x, y = data.graph.to(device), data.x.to(device), data.y.to(device)
    run = fit_rows(
        model,
        lambda: model(x, graph),
        y,
        {"train": data.train, "val": data.val, "test": data.test},
        RANKING,
        adam(model, lr=0.01, weight_decay=0),
        stopping.best_score("auc", patience=epochs),
        epochs=epochs,
        seed=seed,
        progress=False,
    )
    return run.test_auc, len(run.history["val_auc"])


def _normalize_rows(x: Tensor) -> Tensor:
    totals = x.abs().sum(dim=1).to_dense()
    return x * (1 / totals.where(totals > 0, 1))[:, None]
