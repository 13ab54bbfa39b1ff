"""Other devices. Nothing runs on MPS here: its kernels are only looked up."""

from copy import deepcopy
from functools import cache
from importlib.resources import files

import pytest
import torch
import yaml
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

import gnnbook
from gnnbook import GAT, GCN, DeepNetwork, Graph, NodeData, train
from gnnbook.backend import products

BASE = gnnbook.community_graph(90)
ENDS = BASE.graph.to_edge_index()[0]
GRAPH = Graph.from_edge_index(ENDS, 90, edge_features=(ENDS.sum(0) % 3).double())


def nodes(y, x=BASE.x, **options):
    data = NodeData(GRAPH, x, y, val=BASE.val, test=BASE.test)
    return lambda model: train(model, data, epochs=3, **options).logits


def graphs(model):
    samples = [(GRAPH, BASE.x * n, 100.0 * n) for n in range(1, 4)]
    return gnnbook.train_graphs(model, samples, task="regression", epochs=3).logits


def gatv2(before, after):
    return gnnbook.GATv2Layer(before, after // 2, 2, edge_dim=1)


TASKS = {
    "GCN": (lambda: GCN(16, 4, 3, dropout=0), nodes(BASE.y, class_weights="balanced")),
    "sparse": (lambda: GCN(90, 4, 3, dropout=0), nodes(BASE.y, None)),
    "GAT": (
        lambda: GAT(16, 4, 2, dropout=0),
        nodes(BASE.x[:, :2] > 0, task="multilabel"),
    ),
    "amounts": (
        lambda: GCN(16, 4, 1, dropout=0),
        nodes(BASE.x[:, 0].double(), task="regression"),
    ),
    "graphs": (
        lambda: gnnbook.GraphClassifier(
            DeepNetwork(16, 4, 4, depth=1, layer=gatv2, normalize=False, dropout=0),
            4,
            1,
        ),
        graphs,
    ),
}
each_task = pytest.mark.parametrize(("build", "learn"), TASKS.values(), ids=TASKS)


@cache
def operations_on_mps():
    """From PyTorch's own table. An operation without kernels is made of others."""
    table = files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    entries = yaml.load(
        table.read_text("utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    )
    by_name = {entry["func"].partition("(")[0]: entry for entry in entries}

    def works(entry):
        if delegate := entry.get("structured_delegate"):
            return works(by_name[delegate])
        kernels = " ".join(entry.get("dispatch", ["Composite"]))
        return "MPS" in kernels or "Composite" in kernels

    return {name: works(entry) for name, entry in by_name.items()}


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.names.add(function.name().removeprefix("aten::"))
        return function(*args, **(kwargs or {}))


@each_task
def test_the_path_for_mps_gives_the_same_with_operations_that_it_has(
    build, learn, monkeypatch
):
    model = build()
    expected = learn(deepcopy(model))
    monkeypatch.setattr(products, "lacks_kernels", lambda tensor: True)
    with Operations() as used:
        assert_close(learn(model), expected, rtol=1e-3, atol=1e-3)
    known = operations_on_mps()
    assert not known["_convert_indices_from_coo_to_csr"] and "mm" in used.names
    assert [name for name in used.names if not known.get(name, True)] == []
    assert not any("embedding_bag" in name for name in used.names)


if torch.cuda.is_available():  # not a skip, which CI counts as a failure

    @each_task
    def test_cuda_gives_what_the_cpu_gives(build, learn):
        model = build()
        found = learn(deepcopy(model).cuda())
        assert found.is_cuda
        assert_close(found.cpu(), learn(model), rtol=1e-3, atol=1e-3)

    def test_links_and_communities_on_cuda():
        split = gnnbook.split_edges(GRAPH.to("cuda"))
        run = gnnbook.train_links(gnnbook.GAE(16).cuda(), split, BASE.x, seed=0)
        assert gnnbook.likely_links(split.graph, run.embeddings.cpu(), 3)[0].shape == (
            2,
            3,
        )
        assert gnnbook.find_communities(GRAPH.to("cuda"), parts=3).modularity > 0.3
