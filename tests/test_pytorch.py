"""The models under PyTorch's own tools, against eager float32 results."""

from copy import deepcopy

import pytest
import torch
from reference import CASES
from torch import nn
from torch.func import functional_call, grad, hessian, jacfwd, jacrev, vmap
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

import gnnbook
from gnnbook import GAT, GCN, Graph, aggregate, community_graph, edge_softmax, train

MODELS = {
    "GCN": lambda features=3: GCN(features, 8, 3),
    "GAT": lambda features=3: GAT(features, 4, 3, heads=2, attention_dropout=0.2),
}
OTHERS = {
    "GATv2": lambda: gnnbook.GATv2Layer(3, 2, heads=2),
    "Cheb": lambda: gnnbook.ChebLayer(3, 2),
    "APPNP": lambda: gnnbook.APPNP(3, 4, 2, rounds=2),
}
each_model = pytest.mark.parametrize("build", MODELS.values(), ids=MODELS)
each_module = pytest.mark.parametrize(
    "build", (MODELS | OTHERS).values(), ids=MODELS | OTHERS
)
each_layout = pytest.mark.parametrize(
    "layout", [torch.clone, torch.Tensor.to_sparse, torch.Tensor.to_sparse_csr]
)
pytestmark = pytest.mark.filterwarnings("ignore:Sparse CSR tensor support is in beta")


def new_graph():
    """One that has cached nothing yet. It has a loop, and a node that hears nobody."""
    return Graph.from_edges(
        [(3, 0), (0, 1), (1, 0), (2, 1), (0, 2), (2, 2)],
        weights=[2, 0.5, 4, 1, 3, 2],
        directed=True,
    )


def with_gradients(model, x, graph):
    out = model(x, graph)
    return out, torch.autograd.grad(out.square().sum(), list(model.parameters()))


class Holder(nn.Module):
    def __init__(self, model, graph):
        super().__init__()
        self.model, self.graph = model, graph

    def forward(self, x):
        return self.model(x, self.graph)


@pytest.fixture
def compiled():
    """The compiler without its last stage, which needs a C++ compiler and minutes."""
    torch.compiler.reset()
    return lambda model, **options: torch.compile(model, backend="aot_eager", **options)


@each_model
@pytest.mark.parametrize("used_before", [False, True])
def test_compile_in_one_piece(compiled, build, used_before):
    model, x, graph = build().eval(), torch.randn(4, 3), new_graph()
    expected = with_gradients(model, x, graph if used_before else new_graph())
    assert_close(with_gradients(compiled(model, fullgraph=True), x, graph), expected)
    assert_close(with_gradients(model, x, graph), expected)


@each_model
@pytest.mark.needs_data("cora")
# The compiler looks at .grad of the tensors that cross a break in its graph.
@pytest.mark.filterwarnings("ignore:The .grad attribute of a Tensor")
def test_compile_with_coras_sparse_features(compiled, build):
    data = gnnbook.cora()
    model = build(data.num_features).eval()
    ours = with_gradients(compiled(model), data.x, data.graph)
    assert_close(ours, with_gradients(model, data.x, data.graph), rtol=1e-4, atol=1e-3)

    model = type(model)(data.num_features, 8, data.num_classes)
    assert train(compiled(model), data, seed=0, epochs=30).test_accuracy > 0.7


@each_module
@each_layout
def test_func_grad(build, layout):
    model, x, graph = build().eval(), layout(torch.randn(4, 3).relu()), new_graph()

    def loss(parameters):
        return functional_call(model, parameters, (x, graph)).square().sum()

    found = grad(loss)(dict(model.named_parameters()))
    assert_close(tuple(found.values()), with_gradients(model, x, graph)[1])


@each_module
@pytest.mark.parametrize("transform", [jacrev, jacfwd])
def test_jacobians(build, transform):
    held, x = Holder(build().eval(), new_graph()), torch.randn(4, 3)
    assert_close(transform(held)(x), torch.autograd.functional.jacobian(held, x))


def test_second_derivatives_by_learned_edge_weights():
    model, x, graph = GCN(3, 4, 2).eval(), torch.randn(4, 3), new_graph()

    def loss(weights):
        return model(x, graph.with_weights(weights)).square().sum()

    expected = torch.autograd.functional.hessian(loss, graph.weights)
    assert_close(hessian(loss)(graph.weights), expected)


@each_module
def test_vmap_over_features(build):
    held, batch = Holder(build().eval(), new_graph()), torch.randn(5, 4, 3)
    assert_close(vmap(held)(batch), torch.stack([held(x) for x in batch]))


@each_model
@each_layout
def test_vmap_over_an_ensemble(build, layout):
    models, graph = [build().eval() for _ in range(3)], new_graph()
    x, (stacked, _) = layout(torch.randn(4, 3)), torch.func.stack_module_state(models)
    found = vmap(lambda p: functional_call(models[0], p, (x, graph)))(stacked)
    assert_close(found, torch.stack([model(x, graph) for model in models]))


@each_model
def test_vmap_with_dropout(build):
    held = Holder(build(), new_graph())
    first, second = vmap(held, randomness="different")(torch.ones(2, 4, 3))
    assert not torch.equal(first, second)


@each_model
def test_vmap_over_the_backward_pass_of_an_eager_result(build):
    x = torch.randn(4, 3, requires_grad=True)
    out, directions = build()(x, new_graph()), torch.randn(2, 4, 3)

    def backward(direction):
        return torch.autograd.grad(out, x, direction, retain_graph=True)[0]

    assert_close(vmap(backward)(directions), torch.stack([*map(backward, directions)]))


@each_module
@pytest.mark.parametrize("strict", [False, True])
def test_export_of_a_module_that_holds_its_graph(build, strict):
    held, (x, other) = Holder(build().eval(), new_graph()), torch.randn(2, 4, 3)
    program = torch.export.export(held, (x,), strict=strict)
    assert_close(program.module()(other), held(other))


@each_model
def test_export_with_sparse_features(build):
    held = Holder(build().eval(), new_graph())
    x, other = (torch.randn(4, 3).relu().to_sparse() for _ in range(2))
    assert_close(torch.export.export(held, (x,)).module()(other), held(other))


def test_a_negative_weight_shows_where_it_cannot_be_refused():
    graph = Graph.from_edges([(0, 1), (2, 3)], weights=[-3, 1])
    out = vmap(Holder(gnnbook.GCNLayer(1, 1), graph))(torch.ones(1, 4, 1))
    assert out.isnan().flatten().tolist() == [True, True, False, False]


@each_model
def test_training_under_autocast_learns_as_much(build):
    data, model = community_graph(300), build(16)
    plain = train(model, data, seed=0, epochs=60)
    with torch.autocast("cpu", torch.bfloat16):
        model(data.x, data.graph)  # leaves casts of the old weights in the cache
        narrow = train(model, data, seed=0, epochs=60)
        assert torch.is_autocast_cache_enabled()
    assert narrow.logits.dtype == torch.bfloat16
    assert narrow.test_accuracy == pytest.approx(plain.test_accuracy, abs=0.02)
    assert narrow.history["val_loss"] == pytest.approx(
        plain.history["val_loss"], abs=0.03
    )


def test_the_other_tasks_under_autocast():
    data = community_graph(200)

    def scores():
        split = gnnbook.split_edges(data.graph)
        links = gnnbook.train_links(gnnbook.GAE(16), split, data.x, seed=0, epochs=20)
        parts = gnnbook.find_communities(data.graph, parts=3, epochs=30)
        return links.test_auc, parts.modularity

    plain = scores()
    with torch.autocast("cpu", torch.bfloat16):
        assert scores() == pytest.approx(plain, abs=0.02)


@each_module
@each_layout
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision(build, layout, dtype):
    model, x, graph = build().eval(), torch.randn(4, 3), new_graph()
    expected = with_gradients(model, x, graph)
    with torch.autocast("cpu", dtype):
        mixed = with_gradients(model, layout(x), graph)
    halved = with_gradients(deepcopy(model).to(dtype), layout(x.to(dtype)), graph)
    assert halved[0].dtype == dtype
    slack = 16 * torch.finfo(dtype).eps
    for found in (mixed, halved):
        assert_close(found, expected, rtol=slack, atol=slack, check_dtype=False)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_hub_in_half_precision(dtype):
    size = 70_000
    ends = torch.stack([torch.arange(size), torch.zeros(size, dtype=torch.long)])
    star, ones = Graph.from_edge_index(ends, size), torch.ones(size, dtype=dtype)
    alpha = edge_softmax(star, 0 * ones)
    assert alpha.weights.dtype == dtype
    assert alpha.weights.float().sum() == pytest.approx(1, abs=0.01)
    for mean in (
        aggregate(alpha, ones),
        aggregate(gnnbook.mean_normalize(star), ones),
        gnnbook.aggregate_messages(star, ones, "mean"),
    ):
        assert mean[0].item() == pytest.approx(1, abs=0.01)


class Reads(TorchDispatchMode):
    """Counts the operations for which the host must wait for the device."""

    count = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        waits = ("_local_scalar_dense", "equal", "nonzero")
        self.count += function.overloadpacket.__name__ in waits
        return function(*args, **(kwargs or {}))


@each_layout
@pytest.mark.parametrize(("name", "per_layer"), [("GCN", 1), ("GAT", 2)])
def test_each_layer_looks_at_its_input_once(name, per_layer, layout):
    """On a CPU, the softmax also looks at the size of its scores. Sparse features have
    their rows and columns compared with the last call's."""
    model, x, graph = (
        MODELS[name](),
        layout(torch.ones(6, 3)),
        CASES["six nodes"].graph(),
    )
    model(x, graph)
    with Reads() as reads:
        model(x, graph)
    assert reads.count == 2 * per_layer + 2 * (x.layout != torch.strided)
