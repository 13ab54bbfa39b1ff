"""Memory grows with nodes × width + edges × heads, and with nothing larger."""

import sys

import pytest
import torch
from processes import run_code
from torch.utils._python_dispatch import TorchDispatchMode

from gnnbook import GAT, GCN, NodeData, community_graph, train


class LargestTensor(TorchDispatchMode):
    """Notes the size of the largest dense result, in the backward pass too."""

    size = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        for tensor in result if isinstance(result, tuple | list) else [result]:
            is_dense = (
                isinstance(tensor, torch.Tensor) and tensor.layout == torch.strided
            )
            if is_dense and tensor.dtype != torch.uint8:  # deepcopy moves raw bytes
                self.size = max(self.size, tensor.numel())
        return result


@pytest.mark.parametrize("features", [True, False])
@pytest.mark.parametrize(
    ("build", "heads"), [(lambda n: GCN(n, 32, 3), 1), (lambda n: GAT(n, 4, 3), 8)]
)
def test_nothing_is_nodes_by_nodes_or_edges_by_width(build, heads, features):
    nodes, degree, width = 2000, 20, 32
    with LargestTensor() as largest:
        data = community_graph(nodes, mean_degree=degree)
        data = data if features else NodeData(data.graph, None, data.y)
        train(build(data.num_features), data, epochs=1)
    edges = nodes * (degree + 1)
    assert nodes * width <= largest.size <= nodes * width + edges * heads


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_gat_trains_on_100_000_nodes_within_one_and_a_half_gigabytes():
    result = run_code("""
        from pathlib import Path
        import gnnbook

        data = gnnbook.community_graph(100_000, mean_degree=20)
        gnnbook.train(gnnbook.GAT(16, 8, 3, heads=8), data, epochs=2)
        # Unlike ru_maxrss, this peak does not start from that of the parent process.
        print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    """)
    assert int(result.stdout) * 1024 < 1.5e9
