"""What a seed redraws, and which generators it touches."""

from copy import deepcopy
from unittest import mock

import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations
from torch.testing import assert_close

from gnnbook import GCN, DeepNetwork, GCNLayer, community_graph, train

DATA = community_graph(60)


class Gated(GCNLayer):
    """It inherits a reset_parameters that knows nothing of its gate."""

    def __init__(self):
        super().__init__(16, 3)
        self.gate = nn.Parameter(torch.tensor([1.0, 2, 3]))

    def forward(self, x, graph):
        return self.gate * super().forward(x, graph)


def test_a_parameter_that_is_not_redrawn_is_named_and_kept():
    model = Gated()
    with pytest.warns(UserWarning, match="cannot redraw gate, so.*reset_parameters"):
        train(model, DATA, seed=0, epochs=1, lr=0)
    assert model.gate.tolist() == [1, 2, 3]


def test_no_warning_without_a_seed_or_for_what_is_frozen_or_redrawn():
    class ThroughData(Gated):
        def reset_parameters(self):
            super().reset_parameters()
            if hasattr(self, "gate"):
                self.gate.data.fill_(1)

    frozen = Gated()
    frozen.gate.requires_grad_(False)
    for model, seed, gate in [
        (Gated(), None, 3),
        (frozen, 0, 3),
        (ThroughData(), 0, 1),
    ]:
        train(model, DATA, seed=seed, epochs=1, lr=0)  # a warning would be an error
        assert model.gate[2] == gate


def test_a_model_on_the_cpu_leaves_other_devices_generators_alone():
    with (
        mock.patch("torch.cuda.manual_seed_all") as cuda,
        mock.patch("torch.mps.manual_seed") as mps,
    ):
        train(GCNLayer(16, 3), DATA, seed=0, epochs=1)
    assert not cuda.called and not mps.called


@pytest.mark.parametrize("seed", [None, 0])
@pytest.mark.parametrize(
    ("build", "part"),
    [
        (lambda: GCN(16, 8, 3), "layers.0"),
        (lambda: DeepNetwork(16, 8, 3, depth=2), "blocks.0"),
    ],
)
def test_what_is_frozen_stays_with_its_statistics(build, part, seed):
    model = build()
    train(model, DATA, seed=1, epochs=3)
    model.get_submodule(part).requires_grad_(False)
    before = deepcopy(model.state_dict())
    train(model, DATA, seed=seed, epochs=4)
    for name, value in model.state_dict().items():
        if value.is_floating_point() or name.startswith(part):
            assert torch.equal(value, before[name]) == name.startswith(part), name


def test_one_frozen_parameter_of_a_layer_stays():
    model = GCNLayer(16, 3)
    weight = model.weight.requires_grad_(False).clone()
    train(model, DATA, seed=0, epochs=2)
    assert torch.equal(model.weight, weight) and model.bias.all()


class Headed(nn.Module):
    def __init__(self, *head):
        super().__init__()
        self.layer, self.head = GCNLayer(16, 8), nn.Sequential(*head)

    def forward(self, x, graph):
        return self.head(self.layer(x, graph))


@pytest.mark.parametrize(
    "head",
    [
        lambda: [nn.LazyBatchNorm1d(), nn.LazyLinear(3)],
        lambda: [nn.utils.spectral_norm(nn.Linear(8, 3))],
        lambda: [parametrizations.spectral_norm(nn.Linear(8, 3))],
        lambda: [parametrizations.weight_norm(nn.Linear(8, 3))],
        lambda: [parametrizations.orthogonal(nn.Linear(8, 3))],
    ],
    ids=["lazy", "old spectral_norm", "spectral_norm", "weight_norm", "orthogonal"],
)
def test_a_seed_fixes_lazy_and_computed_weights(head):
    first, second = Headed(*head()), Headed(*head())
    state = torch.get_rng_state()
    runs = [train(model, DATA, seed=0, epochs=20) for model in (first, second, first)]
    assert torch.equal(torch.get_rng_state(), state)
    assert_close([run.logits for run in runs], [runs[0].logits] * 3, rtol=0, atol=0)
    losses = runs[0].history["train_loss"]
    assert losses[-1] < losses[0]


def test_a_lazy_layer_may_come_first():
    class Lazy(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.second = nn.LazyLinear(8), GCNLayer(8, 3)

        def forward(self, x, graph):
            return self.second(self.first(x), graph)

    assert_close(*(train(Lazy(), DATA, seed=0, epochs=2).logits for _ in range(2)))
