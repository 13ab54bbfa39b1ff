"""The spectral view (chapter 11): frequencies on a graph, and filters for them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gnnbook.backend.checks import require_positive
from gnnbook.backend.sparse_features import matmul
from gnnbook.graph import (
    Graph,
    exact_weights,
    read_features,
    require_one_head,
    require_undirected,
    reweighted,
)
from gnnbook.layers import describe, glorot
from gnnbook.propagation import (
    add_self_loops,
    aggregate,
    dense_features,
    symmetric_normalize,
)

_MOST_DECOMPOSED = 10_000  # nodes: the work space is then about 3 GB


def laplacian(graph: Graph) -> Graph:
    r"""The normalized Laplacian, as a graph with negative weights.

    .. math:: L = I - D^{-1/2} A D^{-1/2}

    No self-loops are added to *A*, and those that it has count as edges. A node of
    degree 0 has 1 on the diagonal.
    """
    normalized = symmetric_normalize(graph)
    # With its sign flipped, an edge has its final weight, and so has a new loop.
    result = add_self_loops(reweighted(normalized, -exact_weights(normalized)))
    looped = graph.senders[graph.senders == graph.receivers]
    weights = exact_weights(result).clone()
    weights[result.find_edges(looped, looped, ids=False)] += 1
    return reweighted(result, weights)


def fourier_basis(graph: Graph) -> tuple[Tensor, Tensor]:
    r"""The eigenvalues and eigenvectors of an undirected graph's :func:`laplacian`.

    .. math:: L = U \Lambda U^\top

    ``U.T @ x`` is the graph Fourier transform of ``x``, and ``U @`` undoes it. This
    takes time N³ and memory N², so graphs of more than 10,000 nodes are refused.

    Returns:
        The eigenvalues (N,), rising from 0 to at most 2, and *U* (N, N), with one
        eigenvector per column. The sign of each eigenvector is arbitrary.
    """
    require_undirected(graph, "fourier_basis")
    if graph.num_nodes > _MOST_DECOMPOSED:
        raise MemoryError(
            f"{graph!r} is too large to decompose: the limit is {_MOST_DECOMPOSED:,} "
            "nodes. chebyshev_filter filters without eigenvectors."
        )
    dense = laplacian(graph).to_dense().view(graph.num_nodes, graph.num_nodes)
    eigenvalues, eigenvectors = torch.linalg.eigh(dense)
    return eigenvalues, eigenvectors


def chebyshev_filter(graph: Graph, x: Tensor, coefficients: Sequence[float]) -> Tensor:
    r"""Filter ``x`` with a polynomial of the Laplacian, without any eigenvector.

    .. math:: \text{out} = \sum_{k=0}^{K} \theta_k\, T_k(L - I)\, x

    Each Chebyshev polynomial :math:`T_k` after the first costs one :func:`aggregate`.
    :math:`L - I` has its eigenvalues between −1 and 1, where the polynomials are tame.

    Args:
        graph: The graph, without added self-loops.
        x: Dense features (N, ...).
        coefficients: :math:`\theta_0` to :math:`\theta_K`.
    """
    x = dense_features(graph, x)
    if not len(coefficients):
        raise ValueError("coefficients is empty. Give at least one: [1] returns x.")
    return _chebyshev_sum(graph, [theta * x for theta in coefficients])


class ChebLayer(nn.Module):
    r"""A Chebyshev graph convolution (chapter 11), which sees ``order`` hops.

    .. math:: \text{out} = \sum_{k=0}^{K} T_k(L - I)\, X W_k + b

    *L* is the :func:`laplacian`, whose largest eigenvalue is taken to be 2.
    ``layer(x, graph)`` maps dense or sparse features (N, in_features) to
    (N, out_features). It adds no self-loops and applies no activation. PyTorch
    Geometric's ``ChebConv`` counts terms, so its ``K`` is ``order + 1``, and it drops
    the graph's own self-loops.

    Attributes:
        weight: :math:`W_0` to :math:`W_K` side by side, of shape (in_features,
            (order + 1) × out_features).
        bias: *b*, of shape (out_features,), or ``None``.
    """

    def __init__(
        self, in_features: int, out_features: int, order: int = 2, bias: bool = True
    ) -> None:
        super().__init__()
        require_positive(
            in_features=in_features, out_features=out_features, order=order
        )
        self.in_features, self.out_features = in_features, out_features
        self.order = order
        self.weight = nn.Parameter(torch.empty(in_features, (order + 1) * out_features))
        self.bias = nn.Parameter(torch.empty(out_features)) if bias else None
        self.reset_parameters()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        x = read_features(graph, x, self.in_features)
        require_one_head(graph, "ChebLayer")
        terms = matmul(x, self.weight).split(self.out_features, dim=1)  # each XW_k
        out = _chebyshev_sum(graph, terms)
        return out if self.bias is None else out + self.bias.to(out.dtype)

    def reset_parameters(self) -> None:
        glorot(self.weight, self.in_features, self.out_features)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def extra_repr(self) -> str:
        return describe(self, "order")


def _chebyshev_sum(graph: Graph, terms: Sequence[Tensor]) -> Tensor:
    """The sum of T_k(L − I) terms[k], in K products rather than one chain per term.

    This is Clenshaw's method: it runs T_k = 2(L − I)T_{k−1} − T_{k−2} backwards, so
    that a layer can multiply by its weights first and propagate narrow results.
    """
    normalized = symmetric_normalize(graph)  # L − I is minus this
    terms = list(terms)
    for k in range(len(terms) - 1, 0, -1):
        moved = aggregate.unchecked(normalized, terms[k])
        if k == 1:  # T_1 = (L − I)T_0
            terms[0] = terms[0] - moved
        else:
            terms[k - 1] = terms[k - 1] - 2 * moved
            terms[k - 2] = terms[k - 2] - terms[k]
    return terms[0]
