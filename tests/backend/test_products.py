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
@pytest.mark.parametrize("chunk", [1, 13, 2**20])
def test_weighted_sum_in_chunks_of_any_size(case, chunk, monkeypatch):
    monkeypatch.setattr(products, "_FEW", chunk)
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


def test_head_dots():
    z, a, b = randn(5, 3, 2), randn(3, 2), randn(3, 2)
    expected = torch.stack([(z * a).sum(dim=2), (z * b).sum(dim=2)])
    found = torch.stack(products.head_dots(z, a, b))
    assert_same_with_gradients(found, expected, [z, a, b])


@each_case
def test_outer_sum(case):
    by_row, by_column = randn(case.size, 2), randn(case.size, 2)
    assert_same_with_gradients(
        products.outer_sum(pattern_of(case), by_row, by_column),
        (by_row[:, None] + by_column[None])[case.mask],
        [by_row, by_column],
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
