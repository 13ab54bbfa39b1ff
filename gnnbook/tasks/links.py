"""Link prediction: embeddings whose dot products tell edges from other pairs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gnnbook.backend.checks import NotFiniteError
from gnnbook.backend.products import entry_dots
from gnnbook.backend.reductions import at_least_single
from gnnbook.graph import Graph, edges_of
from gnnbook.layers import GCNLayer
from gnnbook.propagation import add_self_loops
from gnnbook.tasks.edge_split import EdgeSplit
from gnnbook.tasks.inputs import features_or_identity, placed, warn_of_scale
from gnnbook.training import stopping
from gnnbook.training.loop import adam, first_parameter, fit
from gnnbook.training.targets import require_rows

_PARTNERS = 64  # the paper uses all N, which would make the loss N × N


class GAE(nn.Module):
    """A graph auto-encoder (chapter 15). ``model(x, graph)`` gives the embeddings.

    Args:
        in_features: The number of columns of ``x``.
        hidden: The width of the first GCN layer.
        out_features: The width of an embedding.
        variational: Whether this is a VGAE, whose embeddings get noise of a learned
            size in training.
    """

    def __init__(
        self,
        in_features: int,
        hidden: int = 32,
        out_features: int = 16,
        *,
        variational: bool = False,
    ) -> None:
        super().__init__()
        self.first = GCNLayer(in_features, hidden, bias=False)
        self.mean = GCNLayer(hidden, out_features, bias=False)
        self.log_std = (
            GCNLayer(hidden, out_features, bias=False) if variational else None
        )

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        z: Tensor = self.mean(self.first(x, graph).relu(), graph)
        return z

    def loss(self, x: Tensor, graph: Graph, kinds: Tensor | None = None) -> Tensor:
        """The loss of one training step, which draws its pairs and noise afresh.

        ``kinds`` is that of an :class:`EdgeSplit`.
        """
        h = self.first(x, graph).relu()
        mean = self.mean(h, graph)
        if self.log_std is None:
            return _reconstruction(mean, graph, kinds)
        log_std = self.log_std(h, graph).clamp(max=10)
        z = mean + torch.randn_like(mean) * log_std.exp()
        divergence = (mean.square() + (2 * log_std).exp() - 1) / 2 - log_std
        return _reconstruction(z, graph, kinds) + divergence.sum(dim=1).mean() / len(z)  # type: ignore[no-any-return]


def _reconstruction(z: Tensor, graph: Graph, kinds: Tensor | None = None) -> Tensor:
    """Edges and loops should score high, and each node with a few random ones low."""

    def with_some(rows: Tensor, others: Tensor) -> Tensor:
        drawn = torch.randint(len(others), [_PARTNERS], device=z.device)
        return rows @ others[drawn].T

    if kinds is None:
        graph, low = add_self_loops(graph), with_some(z, z)
    else:  # neither a loop nor a pair of one kind is in question
        first, second = z[~kinds.to(z.device)], z[kinds.to(z.device)]
        low = torch.cat([with_some(first, second), with_some(second, first)])
    high = entry_dots(edges_of(graph).pattern, z, z)
    return (F.softplus(-high).mean() + F.softplus(low).mean()) / 2


@dataclass(frozen=True, repr=False, eq=False)
class LinkRun:
    """What :func:`train_links` returns.

    Attributes:
        history: ``"val_loss"`` and ``"val_auc"`` after each epoch.
        best_epoch: The epoch, counted from 0, whose weights the model now has.
        embeddings: One row per node. A pair's score is the dot product of its rows.
        test_auc: The chance that a test edge scores above a test non-edge.
        test_ap: The average precision on the test pairs.
    """

    history: dict[str, list[float]]
    best_epoch: int
    embeddings: Tensor
    test_auc: float
    test_ap: float

    def __repr__(self) -> str:
        scores = f"test_auc={self.test_auc:.3f}, test_ap={self.test_ap:.3f}"
        return f"LinkRun(best_epoch={self.best_epoch}, {scores})"


def train_links(
    model: nn.Module,
    split: EdgeSplit,
    x: Any = None,
    *,
    seed: int | None = None,
    epochs: int = 200,
    lr: float = 0.01,
    keep_best: bool = True,
    progress: bool = True,
) -> LinkRun:
    """Train an encoder, in place, on ``split.graph``, and score the held-out pairs.

    Args:
        model: A :class:`GAE`, or any module for which ``model(x, graph)`` gives one
            embedding per node. Such a module gets the loss of a plain GAE.
        split: What :func:`split_edges` returned, with its kinds of node.
        x: The features. With ``None``, each node gets a column of its own.
        seed: As for :func:`train`, and so are ``epochs``, ``lr`` and ``progress``.
        keep_best: Whether to keep the epoch with the best validation AUC. The paper
            keeps the last.
    """
    if not isinstance(model, nn.Module) or not isinstance(split, EdgeSplit):
        raise TypeError(
            f"train_links needs a model and an EdgeSplit, not {type(model).__name__} "
            f"and {type(split).__name__}. Call train_links(GAE(F), split_edges(graph))."
        )
    from sklearn.metrics import average_precision_score, roc_auc_score

    def measure(z: Tensor) -> dict[str, float]:
        y, scores = labelled(split.val_edges, split.val_non_edges, pair_scorer(z))
        loss = F.binary_cross_entropy_with_logits(scores, y).item()
        if not math.isfinite(loss):  # before scikit-learn complains in its own words
            raise NotFiniteError("The scores are not finite.")
        return {"val_loss": loss, "val_auc": float(roc_auc_score(y, scores))}

    rule = stopping.best_score("auc", epochs) if keep_best else stopping.last_epoch
    settings = {"epochs": epochs, "seed": seed, "progress": progress}
    history, kept, z = fit_encoder(
        model, split.graph, x, split.kinds, lr, measure, rule, **settings
    )
    y, scores = labelled(split.test_edges, split.test_non_edges, pair_scorer(z))
    auc, ap = roc_auc_score(y, scores), average_precision_score(y, scores)
    return LinkRun(history, kept, z, float(auc), float(ap))


def fit_encoder(
    model: nn.Module,
    graph: Graph,
    x: Any,
    kinds: Tensor | None,
    lr: float,
    measure: Callable[[Tensor], dict[str, float]],
    rule: stopping.Rule,
    **settings: Any,
) -> tuple[stopping.History, int, Tensor]:
    """Training sees ``graph`` and ``x``, and of the held-out pairs only ``measure``."""
    parameter = first_parameter(model)
    graph, features = placed(graph, features_or_identity(graph, x), parameter)
    warn_of_scale(features)
    sides = [] if kinds is None else [kinds]  # a subclass may know nothing of them

    def embed() -> Tensor:
        z: Tensor = model(features, graph)
        require_rows(z, graph.num_nodes, "node")
        return z.reshape(len(z), -1).to(at_least_single(z.dtype))

    def loss() -> Tensor:
        if isinstance(model, GAE):
            return model.loss(features, graph, *sides)
        return _reconstruction(embed(), graph, kinds)

    optimizer = adam(model, lr, 0)
    history, kept = fit(
        model, loss, lambda: measure(embed()), optimizer, rule, **settings
    )
    with torch.no_grad():
        return history, kept, embed()


def pair_scorer(z: Tensor) -> Callable[[Tensor], Tensor]:
    return lambda pairs: (z[pairs[0]] * z[pairs[1]]).sum(dim=1)


def labelled(
    edges: Tensor, non_edges: Tensor, score: Callable[[Tensor], Tensor]
) -> tuple[Tensor, Tensor]:
    """1 for each edge and 0 for each other pair, and their scores."""
    scores = score(torch.cat([edges, non_edges], dim=1)).cpu()
    return (torch.arange(len(scores)) < edges.shape[1]).to(scores.dtype), scores
