"""A user's graph without labels: what it must be like, and its communities."""

from typing import Any

import pandas as pd

from gnnbook.tables.learning.labelled import require_trainable
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading.network import Contents, Network, contents_of
from gnnbook.tasks.communities import find_communities, refined

Found = tuple[pd.DataFrame, dict[str, Any], str]  # the table, its scores, and in words


def communities(network: Network, parts: int | None, seed: int) -> Found:
    require_suitable(network)
    found = find_communities(network.graph, parts=parts, seed=seed)
    found = found if parts else refined(network.graph, found, seed)
    table = pd.DataFrame(found.embeddings.numpy()).add_prefix("z")
    table.insert(0, "id", list(network.graph.nodes))
    table.insert(1, "part", found.parts.numpy())
    sizes = found.parts[found.parts >= 0].bincount().tolist()
    report = {"parts": len(sizes), "modularity": found.modularity, "sizes": sizes}
    text = f"{counted(len(sizes), 'part')} of {listing(sizes, 8)} nodes"
    return table, report, f"{text}, with a modularity of {found.modularity:.3f}."


def require_suitable(network: Network) -> Contents:
    if contents_of(network).options.directed:
        raise ValueError("This command ignores directions. Leave out --directed.")
    return require_trainable(network, "gcn")
