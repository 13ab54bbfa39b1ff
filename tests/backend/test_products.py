"""The sparse products and their hand-written gradients."""

from functools import partial

import pytest
import torch
from reference import (
    CASES,
    assert_same_with_gradients,
    each_case,
    masked_softmax,
    randn,
)
from torch.autograd import gradcheck, gradgradcheck

from gnnbook import dropout
from gnnbook.backend import products
from gnnbook.backend.pattern import SquarePattern
from gnnbook.backend.softmax import row_softmax


def pattern_of(case):
    senders, receivers = case.edge_index
    return SquarePattern(receivers.contiguous(), senders.contiguous(), case.size)


def weighted_sum(pattern, weights, x):
    return products.Matrix(pattern, weights).times(x)


@each_case
@pytest.mark.parametrize("few", [0, 2**20])
def test_weighted_sum_head_by_head_or_all_at_once(case, few, monkeypatch):
    monkeypatch.setattr(products, "_FEW", few)
    weights, x = randn(len(case.triples), 2), randn(case.size, 2, 3)
    assert_same_with_gradients(
        weighted_sum(pattern_of(case), weights, x),
        torch.einsum("kij,jkf->ikf", case.matrix(weights), x),
        [weights, x],
    )


@pytest.mark.parametrize("name", ["directed", "loops", "isolated nodes"])
@pytest.mark.parametrize("checker", [gradcheck, gradgradcheck])
def test_derivatives_match_finite_differences(name, checker):
    pattern = pattern_of(CASES[name])
    on_edges, x = randn(len(pattern), 2), randn(pattern.size, 2, 2)
    assert checker(partial(weighted_sum, pattern), (on_edges, x))
    assert checker(partial(row_softmax, pattern), (on_edges,))


@each_case
@pytest.mark.parametrize("few", [0, 2**20])
@pytest.mark.parametrize("shape", [(3,), (1, 3), (2, 3)])
def test_entry_dots(case, few, shape, monkeypatch):
    monkeypatch.setattr(products, "_FEW", few)
    left, right = randn(case.size, *shape), randn(case.size, *shape)
    assert_same_with_gradients(
        products.entry_dots(pattern_of(case), left, right),
        (left[:, None] * right[None]).sum(dim=-1)[case.mask],
        [left, right],
    )


@pytest.mark.parametrize("shift", [0, 170, -170, 1e4, -1e4])
def test_softmax_is_the_same_on_both_sides_of_the_overflow_guard(shift):
    case = CASES["six nodes"]
    scores = randn(len(case.triples), 2)
    expected = masked_softmax(case.matrix(scores), case.mask)[:, case.mask].T
    actual = row_softmax(pattern_of(case), scores + shift)
    assert_same_with_gradients(actual, expected, [scores])


def test_backward_passes_leave_the_callers_gradient_alone():
    pattern = pattern_of(CASES["six nodes"])
    scores = randn(len(pattern), 2)
    for out in (row_softmax(pattern, scores), dropout(scores, 0.5, True)):
        grad = torch.full_like(out, 3)
        out.backward(grad)
        assert (grad == 3).all()
