"""Dense formulas and awkward graphs. The formulas use nothing from the package."""

from dataclasses import dataclass

import pytest
import torch
from torch.nn import functional as F

from gnnbook import Graph


@dataclass(frozen=True)
class Case:
    """A graph as (sender, receiver, weight) triples, each direction listed once."""

    size: int
    triples: tuple = ()

    @property
    def edge_index(self):
        pairs = [triple[:2] for triple in self._sorted()]
        return torch.tensor(pairs, dtype=torch.long).view(-1, 2).T

    @property
    def weights(self):
        return torch.tensor([w for *_, w in self._sorted()], dtype=torch.float64)

    @property
    def mask(self):
        return self.matrix(torch.ones(len(self.triples))).bool()

    def matrix(self, weights=None):
        """(N, N), or (K, N, N) for weights (E, K). Row i is what node i receives."""
        weights = self.weights if weights is None else weights
        if weights.ndim == 2:
            return torch.stack([self.matrix(head) for head in weights.T])
        senders, receivers = self.edge_index
        blank = weights.new_zeros(self.size, self.size)
        return blank.index_put((receivers, senders), weights)

    def graph(self):
        pairs, weights = [t[:2] for t in self.triples], [t[2] for t in self.triples]
        return Graph.from_edges(
            pairs,
            weights=torch.tensor(weights, dtype=torch.float64),
            nodes=range(self.size),
            directed=True,
        )

    def _sorted(self):
        return sorted(self.triples, key=lambda triple: (triple[1], triple[0]))


def both_ways(*triples):
    return (*triples, *((v, u, w) for u, v, w in triples if u != v))


SIX_EDGES = [(0, 2), (1, 2), (2, 3), (2, 4), (1, 5), (3, 5), (4, 5)]

CASES = {
    "one node": Case(1),
    "no edges": Case(3),
    "six nodes": Case(6, both_ways(*((u, v, 1) for u, v in SIX_EDGES))),
    "isolated nodes": Case(5, both_ways((1, 3, 1), (1, 2, 1))),
    "loops": Case(3, both_ways((0, 0, 3), (0, 1, 1), (1, 2, 2), (2, 2, 1))),
    "weighted": Case(4, both_ways((0, 1, 0.1), (1, 2, 7), (0, 2, 2), (2, 3, 0.5))),
    "directed": Case(4, ((3, 0, 2), (0, 1, 0.5), (1, 0, 4), (2, 1, 1), (0, 2, 3))),
    "zero weights": Case(3, ((0, 1, 0), (1, 0, 2), (2, 0, 0), (2, 2, 0))),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
# A finite difference at a weight of 0 would step to a negative one.
_POSITIVE = {k: c for k, c in CASES.items() if c.triples and c.weights.min() > 0}
each_positive_case = pytest.mark.parametrize("case", _POSITIVE.values(), ids=_POSITIVE)


def randn(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


def randomized(module):
    """The module in float64, with no bias left at zero."""
    for parameter in module.double().parameters():
        if parameter.requires_grad:
            torch.nn.init.normal_(parameter)
    return module


def assert_same_with_gradients(actual, expected, inputs):
    """Equal values, and equal gradients of one random projection of them."""
    torch.testing.assert_close(actual, expected)
    direction = torch.randn_like(expected)
    ours = torch.autograd.grad(actual, inputs, direction, retain_graph=True)
    theirs = torch.autograd.grad(expected, inputs, direction)
    torch.testing.assert_close(ours, theirs)


def with_loops(a, mask):
    return a + torch.diag(~mask.diagonal())


def _degree_matrix(a, power):
    return torch.diag(torch.stack([d**power if d > 0 else 0 * d for d in a.sum(1)]))


def mean(a):
    return _degree_matrix(a, -1) @ a


def symmetric(a):
    return _degree_matrix(a, -0.5) @ a @ _degree_matrix(a, -0.5)


def masked_softmax(scores, mask):
    """A row without edges is all zeros."""
    lowest = torch.finfo(scores.dtype).min
    return scores.masked_fill(~mask, lowest).softmax(dim=-1) * mask


def linear(layer, x):
    return _biased(layer, x @ layer.weight)


def gcn(layer, x, a, mask):
    return _biased(layer, symmetric(with_loops(a, mask)) @ x @ layer.weight)


def attention(layer, x, mask):
    """α as (K, N, N), by the paper's concatenation a · [z_i ‖ z_j]."""
    size, heads = len(x), []
    for k, z in enumerate(values(layer, x)):
        z_i, z_j = z[:, None].expand(-1, size, -1), z[None].expand(size, -1, -1)
        a = torch.cat([layer.att_receiver[k], layer.att_sender[k]])
        scores = F.leaky_relu(torch.cat([z_i, z_j], dim=-1) @ a, 0.2)
        heads.append(masked_softmax(scores, mask | torch.eye(size, dtype=torch.bool)))
    return torch.stack(heads)


def values(layer, x):
    """Each head's XW, as (K, N, F)."""
    return torch.stack([x @ w for w in layer.weight.chunk(layer.heads, dim=1)])


def gat(layer, x, mask):
    heads = attention(layer, x, mask) @ values(layer, x)
    return _biased(layer, torch.cat([*heads], 1) if layer.concat else heads.mean(0))


def _biased(layer, out):
    return out if layer.bias is None else out + layer.bias
