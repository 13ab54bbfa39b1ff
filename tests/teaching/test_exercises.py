"""``check`` passes right answers, and shows where a wrong one first goes wrong."""

import inspect
import re
from math import inf, nan

import pytest
import torch
from bookext.cases import REFERENCES

from gnnbook import add_self_loops, aggregate, check, mean_normalize
from gnnbook.teaching.replies import set_language
from gnnbook.teaching.trials import stored_trials


def mean(graph, x):
    return aggregate(mean_normalize(graph), x)


def looped(graph, x):
    return aggregate(add_self_loops(graph), x)


def softmax(graph, x):
    return x.softmax(dim=1)


def weights(graph, x):
    return graph.weights


def masked(graph, x):
    return graph.to_dense().masked_fill(torch.eye(len(x), dtype=torch.bool), -inf)


def by_both_degrees(A, x):
    return (A / (A.sum(1, True) * A.sum(0)).sqrt()).nan_to_num() @ x


def shifted_by_at_least_zero(graph, x):
    shares = (x - x.amax(0).clamp(min=0)).exp()
    return shares / shares.sum(0)


@pytest.mark.parametrize(
    ("yours", "reference"),
    [
        (lambda g, x: g.to_dense() @ x, aggregate),
        (lambda g, x: g.to_dense().double().numpy() @ x.numpy(), aggregate),
        (lambda g, x: (g.to_dense() @ x).tolist(), aggregate),
        (lambda g, x: [row @ x for row in g.to_dense()], aggregate),
        (lambda g, x: x.copy_(g.to_dense() @ x), aggregate),
        (lambda g, x: x.sum(), lambda g, x: x.sum(0).sum()),
        (weights, weights),
        (masked, masked),
        (lambda g, x: x.log(), lambda g, x: x.abs().log().where(x > 0, nan)),
    ],
)
def test_right_answers(yours, reference, capsys):
    assert check(yours, reference) is True
    assert capsys.readouterr().out == "Correct on all 14 graphs.\n"


@pytest.mark.parametrize(
    ("yours", "reference", "graph"),
    [
        (lambda g, x: g.to_dense().T @ x, aggregate, "a directed edge from 0 to 1"),
        (lambda g, x: g.to_dense().sign() @ x, aggregate, "self-loop of weight 3"),
        (lambda g, x: 1.001 * aggregate(g, x), aggregate, "has a self-loop"),
        (lambda g, x: g.to_dense() @ x + x, looped, "has a self-loop"),
        (lambda g, x: aggregate(g, x) / g.to_dense().sum(), mean, "node without edges"),
        (lambda g, x: x.exp() / x.exp().sum(1, True), softmax, "large features"),
        (
            shifted_by_at_least_zero,
            lambda g, x: x.softmax(0),
            "large negative features",
        ),
        (
            lambda g, x: by_both_degrees(g.to_dense().sign(), x),
            lambda g, x: by_both_degrees(g.to_dense(), x),
            "cycle with a shortcut",
        ),
        (lambda g, x: masked(g, x) + 1, masked, "two nodes without edges"),
        (lambda g, x: g.to_dense(), masked, "node without edges"),
    ],
)
def test_common_mistakes(yours, reference, graph, capsys):
    assert check(yours, reference) is False
    assert capsys.readouterr().out.splitlines()[0].endswith(f"{graph}:")


def test_the_report_has_the_graph_the_node_and_both_values(capsys):
    check(lambda g, x: g.to_dense().T @ x, aggregate, features=1)
    assert capsys.readouterr().out.splitlines()[1:] == [
        "  A = [[0, 0], [1, 0]]",
        "  x = [[8], [-6]]",
        "At node 0 you get [-6], but it should be [0].",
    ]


def unwritten(graph, x):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("yours", "message"),
    [
        (lambda g, x: None, "Not written yet"),
        (unwritten, "Not written yet"),
        (lambda g, x: 1 / 0, "failed with ZeroDivisionError: division by zero"),
        (lambda g, x: x.T, "shape (2, 1), but should have shape (1, 2)"),
        (lambda g, x: g, "Your result must be a tensor"),
    ],
)
def test_a_blank_or_broken_answer_does_not_stop_the_notebook(yours, message, capsys):
    assert check(yours, aggregate) is False
    assert message in capsys.readouterr().out


def test_a_broken_reference_is_not_blamed_on_the_reader():
    with pytest.raises(ZeroDivisionError):
        check(aggregate, lambda g, x: 1 / 0)


def test_checking_leaves_the_random_state_alone():
    state = torch.get_rng_state()
    check(aggregate, aggregate)
    assert torch.equal(torch.get_rng_state(), state)


def forgetful(graph, x):
    """Has a body."""
    graph.to_dense() @ x


def only_a_docstring(graph, x):
    """Return one row per node."""


def only_an_ellipsis(graph, x): ...


@pytest.mark.parametrize("blank", [only_a_docstring, only_an_ellipsis])
def test_a_missing_return_is_told_from_a_blank(blank, capsys):
    assert not check(blank, aggregate)
    assert "Not written yet" in capsys.readouterr().out
    assert not check(forgetful, aggregate)
    said = capsys.readouterr().out
    assert "Is a `return` missing?" in said and "Not written" not in said


def too_long(graph, x):
    return aggregate(graph, x.repeat(2, 1))


def unsupported(graph, x):
    return graph.to_dense().to_sparse().cumsum(0)


@pytest.mark.parametrize("helper", [too_long, unsupported])
def test_an_error_in_a_library_is_reported_at_the_readers_line(helper, capsys):
    assert not check(lambda graph, x: helper(graph, x), aggregate)
    [_, line], first = inspect.getsourcelines(helper)
    place = f"in {helper.__name__}, on line {first + 1}:\n  {line.strip()}"
    assert place in capsys.readouterr().out


@pytest.mark.parametrize("reference", REFERENCES, ids=lambda f: f.__name__)
def test_stored_results_are_their_references(reference):
    """After a change to the references or the graphs, run: make cases"""
    assert check(reference, reference.__name__)
    assert not check(lambda g, x: 1.01 * reference(g, x), reference.__name__)


def test_an_unknown_name_is_refused():
    with pytest.raises(ValueError, match=r"No exercise is called 'lossess'.* losses"):
        check(aggregate, "lossess")


@pytest.fixture
def chinese():
    set_language("zh")
    yield
    set_language("en")


def test_every_reply_is_chinese_in_the_chinese_edition(chinese, capsys):
    answers = [aggregate, unwritten, forgetful, lambda g, x: x.T, lambda g, x: g]
    for trial in stored_trials("losses"):

        def wrong_on_one(g, x, trial=trial):
            same = torch.equal(g.to_dense(), trial.graph.to_dense())
            return aggregate(g, x) + 1e3 * (same and torch.equal(x, trial.x))

        answers.append(wrong_on_one)
    for answer in answers:
        check(answer, aggregate)
    said = capsys.readouterr().out
    assert len(set(re.findall("“.*”", said))) == 14
    assert set(re.findall("[A-Za-z]{2,}", said)) == {"None", "return", "Graph"}

    check(lambda g, x: 1 / 0, aggregate)
    _, _, _, error, place, _ = capsys.readouterr().out.splitlines()
    assert error == "你的函数报错了：ZeroDivisionError: division by zero"
    assert place.startswith("出错位置：<lambda>，第")
