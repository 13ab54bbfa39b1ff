"""Check a reader's answer to an exercise on small, awkward graphs."""

import dis
import traceback
from typing import Any

import torch
from torch import Tensor

from gnnbook.backend.arrays import as_floats
from gnnbook.backend.checks import require_positive
from gnnbook.teaching.replies import reply
from gnnbook.teaching.trials import Answer, computed_trials, digits, stored_trials

_BLANK = "Not written yet: there is no result to check."
_IDLE_INSTRUCTIONS = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}


def check(yours: Answer, reference: Answer | str, *, features: int = 2) -> bool:
    """Compare two functions of ``(graph, x)``, and print where they first differ.

    The graphs run from small to large. They have isolated nodes, self-loops, directed
    and weighted edges, and in the end large features. If ``yours`` has an empty body or
    raises ``NotImplementedError``, it counts as not written yet. Other errors that it
    raises are reported with their line, not passed on, so that a notebook keeps
    running.

    Args:
        yours: The function to check. It returns one row per node.
        reference: A function that is known to be right, or the name that one of the
            book's exercises gives for its stored results.
        features: The number of columns of ``x``. Stored results have their own.

    Returns:
        Whether the two agree on every graph.
    """
    require_positive(features=features)
    if isinstance(reference, str):
        trials = stored_trials(reference)
    else:
        trials = computed_trials(reference, digits(features))
    problem: str | None
    for name, graph, x, expected in trials:
        try:
            answer = yours(graph, x.clone())
        except Exception as error:
            problem = _failure(error)
        else:
            blank = answer is None and _does_nothing(yours)
            problem = _BLANK if blank else _difference(answer, expected)
        if problem is _BLANK:
            print(reply(_BLANK))
            return False
        if problem:
            verdict = "Not yet. The smallest graph on which it goes wrong is {graph}:"
            print(reply(verdict, graph=reply(name)))
            print(f"  A = {_show(graph.to_dense())}\n  x = {_show(x)}\n{problem}")
            return False
    print(reply("Correct on all {count} graphs.", count=len(trials)))
    return True


def _does_nothing(function: Answer) -> bool:
    """Read from the bytecode, since a function typed at a prompt has no source."""
    code = getattr(function, "__code__", None)
    return code is not None and all(
        step.opname in _IDLE_INSTRUCTIONS for step in dis.get_instructions(code)
    )


def _failure(error: Exception) -> str:
    """The error, with the last line that the reader wrote on the way to it."""
    _, *calls = traceback.walk_tb(error.__traceback__)  # the first is ours
    own = [call for call in calls if call[0].f_globals is calls[0][0].f_globals]
    raised = "".join(traceback.format_exception_only(error)).strip()
    report = reply("Your function failed with {error}", error=raised)
    for place in traceback.StackSummary.extract(iter(own[-1:])):
        # PyTorch raises this error too, as for many operations on sparse tensors.
        by_hand = (place.line or "raise").startswith("raise") or not error.args
        if isinstance(error, NotImplementedError) and by_hand:
            return _BLANK
        where = "That was in {function}, on line {line}:"
        where = reply(where, function=place.name, line=place.lineno)
        report += f"\n{where}\n  {place.line}"
    return report


def _difference(result: Any, expected: Tensor) -> str | None:
    if result is None:
        return reply("Your function returned None. Is a `return` missing?")
    try:
        answer = as_floats(result, "Your result")
    except (TypeError, ValueError):
        return reply(
            "Your result must be a tensor of real numbers, and this {kind} is not one.",
            kind=type(result).__name__,
        )
    if answer.shape != expected.shape:
        return reply(
            "Your result has shape {yours}, but should have shape {expected}.",
            yours=tuple(answer.shape),
            expected=tuple(expected.shape),
        )
    answer, expected = (
        torch.atleast_1d(result.detach().to_dense().double())
        for result in (answer, expected)
    )
    # Rounding errors scale with the terms of a sum, even where the terms cancel.
    rounding = 1e-4 * max([0.1, *expected[expected.isfinite()].abs().tolist()])
    close = torch.isclose(answer, expected, rtol=0, atol=rounding, equal_nan=True)
    wrong = (~close).nonzero()
    if not len(wrong):
        return None
    node = int(wrong[0, 0])
    return reply(
        "At node {node} you get {yours}, but it should be {expected}.",
        node=node,
        yours=_show(answer[node]),
        expected=_show(expected[node]),
    )


def _show(values: Tensor) -> str:
    if values.ndim == 0:
        return f"{values.item() + 0:.5g}"  # adding 0 turns -0 into 0
    return f"[{', '.join(_show(value) for value in values)}]"
