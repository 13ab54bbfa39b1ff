"""A failed claim is one line for a reader, and an error for the tests."""

import os

import pytest

from gnnbook.teaching.claims import STRICT, claim


@pytest.mark.parametrize("error", [AssertionError("two\nlines"), IndexError()])
def test_a_reader_gets_one_line_with_the_sentence(error, monkeypatch, capsys):
    monkeypatch.delenv(STRICT)
    with claim("the sum wins"):
        raise error
    [line] = capsys.readouterr().out.splitlines()
    assert line.endswith("“the sum wins”")
    assert ("differs from the text" in line) == isinstance(error, AssertionError)


def test_a_claim_that_holds_is_silent(monkeypatch, capsys):
    monkeypatch.delenv(STRICT)
    with claim("the sum wins"):
        pass
    assert capsys.readouterr() == ("", "")


def test_under_pytest_it_fails_with_the_sentence_and_the_cause():
    assert os.environ[STRICT]
    with pytest.raises(AssertionError, match="it wins") as caught, claim("it wins"):
        raise IndexError
    assert isinstance(caught.value.__cause__, IndexError)


def test_a_reader_can_still_interrupt(monkeypatch):
    monkeypatch.delenv(STRICT)
    with pytest.raises(KeyboardInterrupt), claim("the sum wins"):
        raise KeyboardInterrupt
