"""Training on whole graphs."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from gnnbook import GCN, DeepNetwork, Graph, GraphClassifier, collate, train_graphs


def shapes(sizes):
    """A ring is class 0 and a star class 1. Only the edges tell them apart."""
    rings = [[(i, (i + 1) % n) for i in range(n)] for n in sizes]
    stars = [[(0, i) for i in range(1, n)] for n in sizes]
    graphs = [Graph.from_edges(edges) for edges in rings + stars]
    return [
        (g, torch.ones(g.num_nodes, 1), n // len(sizes)) for n, g in enumerate(graphs)
    ]


def model():
    return GraphClassifier(GCN(1, 8, 8, dropout=0), 8, 2, "max")


def test_it_learns_in_batches_and_keeps_the_best_epoch():
    net, train, val, test = model(), shapes([5, 7, 9, 11]), shapes([6]), shapes([8, 10])
    run = train_graphs(net, train, val, test, seed=0, batch_size=3, epochs=60)
    assert run.test_accuracy == 1
    assert run.history["val_loss"][run.best_epoch] == min(run.history["val_loss"])
    assert_close(run.logits, net(collate(train + val + test)))


def test_the_test_graphs_change_nothing():
    first, second, train = model(), model(), shapes([5, 7, 9])
    train_graphs(first, train, seed=0, batch_size=2, epochs=3)
    train_graphs(second, train, test=shapes([4]), seed=0, batch_size=2, epochs=3)
    assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("label", "error"), [(2, ValueError), (-1, ValueError), (0.5, TypeError)]
)
def test_a_label_that_is_no_class_is_refused(label, error):
    [(graph, x, _), _] = shapes([4])
    with pytest.raises(error, match="labels"):
        train_graphs(model(), [(graph, x, label)])


def test_an_error_names_the_part_and_the_sample():
    val = shapes([4, 5, 6])
    val[4] = (val[4][0], torch.ones(2, 1), 0)
    with pytest.raises(ValueError, match="In val: Sample 4: x has shape"):
        train_graphs(model(), shapes([4]), val, batch_size=2)


def test_an_output_that_is_not_one_row_per_graph():
    class Unpooled(GraphClassifier):
        def forward(self, batch):
            return self.body(batch.x, batch.graph)

    with pytest.raises(ValueError, match="one row per graph"):
        train_graphs(Unpooled(GCN(1, 4, 2), 2, 2), shapes([4]))


@pytest.mark.parametrize("wrap", [lambda n: n, float, lambda n: torch.tensor([n])])
def test_amounts_of_graphs_come_back_in_their_own_unit(wrap):
    def priced(sizes):
        return [(g, x, wrap(1000 * len(x))) for g, x, _ in shapes(sizes)]

    net, test = GraphClassifier(GCN(1, 8, 8, dropout=0), 8, 1), priced([8, 12])
    run = train_graphs(net, priced([4, 9, 15]), test=test, task="regression", seed=0)
    batch = collate(test)
    assert run.predictions[-4:].shape == batch.y.shape
    assert_close(net(batch), run.logits[-4:])
    assert_close(run.predictions[-4:], batch.y.float(), rtol=0.1, atol=0)


def test_several_labels_of_graphs_with_gaps():
    graphs = shapes([5, 7, 9])
    marked = [(g, x, [y, 1 - y if len(x) > 5 else torch.nan]) for g, x, y in graphs]
    run = train_graphs(model(), marked, task="multilabel", seed=0, epochs=100)
    assert run.predictions.tolist() == [[y, 1 - y] for *_, y in graphs]
    assert run.train_micro_f1 == 1


def test_class_weights_do_not_cancel_in_batches_of_one():
    [(graph, x, _), _] = shapes([4])
    alike = [(graph, x, label) for label in (0, 0, 0, 1)]
    settings = {"seed": 0, "batch_size": 1, "epochs": 40, "one_cycle": True}
    for weights, share in (None, 1 / 4), ("balanced", 1 / 2), ([1, 9], 3 / 4):
        run = train_graphs(model(), alike, class_weights=weights, lr=0.05, **settings)
        assert run.logits.softmax(dim=1)[0, 1] == pytest.approx(share, abs=0.08)


def test_one_cycle_ends_with_tiny_steps():
    def last_change(**options):
        run = train_graphs(model(), shapes([5, 7]), seed=0, epochs=30, **options)
        *_, before, after = run.history["train_loss"]
        return abs(after - before)

    assert last_change(one_cycle=True) < last_change() / 100


@pytest.mark.parametrize("count", [5, 9])
def test_a_last_graph_joins_the_batch_before_it(count):
    net, seen = model(), []
    net.head = nn.Sequential(nn.BatchNorm1d(8), net.head)
    net.register_forward_pre_hook(
        lambda m, given: seen.append(len(given[0]) * m.training)
    )
    train_graphs(net, shapes(range(4, 9))[:count], batch_size=4, epochs=1)
    assert [size for size in seen if size] == [4] * (count // 4 - 1) + [5]


def test_a_batch_of_one_node():
    atom = Graph.from_edges([], nodes=[0]), torch.ones(1, 1), 0
    net = GraphClassifier(DeepNetwork(1, 4, 4, depth=2), 4, 2)
    run = train_graphs(net, [atom, *shapes([4])], batch_size=1, epochs=2)
    assert run.logits.isfinite().all()


def test_a_graph_without_any_label_is_refused():
    [(graph, x, _), _] = train = shapes([4])
    with pytest.raises(ValueError, match="In val: Sample 0 has only NaN"):
        train_graphs(model(), train, [(graph, x, torch.nan)], task="regression")


def test_a_data_set_is_asked_afresh_in_each_epoch():
    class Noisy:
        rows = dict(enumerate(shapes([4, 5])))  # noqa: RUF012

        def __len__(self):
            return 4

        def __getitem__(self, n):
            graph, x, y = self.rows[n]
            return graph, x * torch.rand(()), y

    net, seen = model(), set()
    net.register_forward_pre_hook(lambda _, b: seen.update(b[0].x.flatten().tolist()))
    train_graphs(net, Noisy(), batch_size=2, epochs=5)
    assert len(seen) >= 4 * 5
