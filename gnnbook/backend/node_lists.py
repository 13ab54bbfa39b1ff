"""Read nodes that are given by position, by id or by a mask."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnbook.backend.arrays import as_tensor
from gnnbook.backend.tracing import is_traced

BY_ID = "If these are ids, and not positions in graph.nodes, pass ids=True."


def plain(values: Any) -> Any:
    return values.tolist() if isinstance(values, Tensor | np.ndarray) else values


def read_ids(ids: Any) -> list[Any]:
    # A tensor hashes by identity, so each tensor(3) would become a node of its own.
    scalars = (Tensor, np.number, np.str_)
    return [id_.item() if isinstance(id_, scalars) else id_ for id_ in plain(ids)]


def read_positions(
    values: Any,
    name: str,
    nodes: Sequence[Hashable],
    ids: bool | None,
    mend: str = BY_ID,
    masks: bool = False,
) -> Tensor:
    """Positions in ``nodes``. With ``ids=None``, those that could be ids warn."""
    try:
        given = as_tensor(values, name)
    except TypeError:
        given = None
    if masks and given is not None and given.dtype == torch.bool:
        if given.shape != (len(nodes),):
            raise ValueError(
                f"{name} has shape {tuple(given.shape)}, but a mask needs one entry "
                f"for each of the {len(nodes)} nodes."
            )
        return given.nonzero().flatten()
    if ids:
        return _look_up(plain(values), name, nodes)
    if given is None or (
        given.numel() and (given.is_floating_point() or given.dtype == torch.bool)
    ):
        raise TypeError(f"{name} must hold integers. {mend}")
    positions = given.long()
    if is_traced():
        return positions
    if len(outside := positions[(positions < 0) | (positions >= len(nodes))]):
        raise ValueError(
            f"{name} holds {int(outside[0])}, which is out of range: positions run "
            f"from 0 to {len(nodes) - 1}. {mend}"
        )
    if ids is None and (doubtful := _also_ids(positions, nodes)):
        warnings.warn(
            f"{name} is read as positions, so {doubtful[0]} means the node whose id is "
            f"{nodes[doubtful[0]]!r}. If you mean ids, pass ids=True, and if you mean "
            "positions, ids=False.",
            stacklevel=4,
        )
    return positions


def read_ends(
    senders: Any, receivers: Any, nodes: Sequence[Hashable], ids: bool | None
) -> tuple[Tensor, Tensor]:
    senders = read_positions(senders, "senders", nodes, ids)
    receivers = read_positions(receivers, "receivers", nodes, ids)
    if senders.shape != receivers.shape:
        raise ValueError(
            f"senders has shape {tuple(senders.shape)} and receivers "
            f"{tuple(receivers.shape)}, but each edge needs one of both."
        )
    return senders, receivers


def _look_up(ids: Any, name: str, nodes: Sequence[Hashable]) -> Tensor:
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        return _look_up([ids], name, nodes)[0]
    position = {node: index for index, node in enumerate(nodes)}
    try:
        return torch.tensor([position[id_] for id_ in read_ids(ids)], dtype=torch.long)
    except KeyError as error:
        raise ValueError(
            f"{name} holds the id {error.args[0]!r}, which is not in graph.nodes. Note "
            "that 1 and '1' are different ids."
        ) from None


def _also_ids(positions: Tensor, nodes: Sequence[Hashable]) -> list[int]:
    """If all could be ids, those that would then mean another node."""
    if not (nodes and isinstance(nodes[0], Real)) or nodes == tuple(range(len(nodes))):
        return []
    given = positions.unique().tolist()
    return [n for n in given if nodes[n] != n] if set(nodes).issuperset(given) else []
