"""Run the command line in this process. A traceback would fail the test."""

import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

import pytest

from gnnbook.cli import main


def _run(arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch("sys.argv", ["gnnbook", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return ended.value.code, out.getvalue(), err.getvalue()


def succeeds(*arguments):
    """What the command printed on standard output."""
    status, out, err = _run(arguments)
    assert not status, f"{status}\n{err}"
    return out


def said(*arguments):
    """What the command printed on standard error."""
    status, _, err = _run(arguments)
    assert not status, f"{status}\n{err}"
    return err


def fails(*arguments):
    """The command's message."""
    status, _, err = _run(arguments)
    assert status
    return f"{err}{status}"


def offered(*arguments):
    """The flags that a stop offers, each as it would be typed."""
    message = fails(*arguments)
    assert "It starts:\n  " in message, message
    return [
        shlex.split(flags) for flags in re.findall(r"(?m)^If .*, pass (.*)", message)
    ]
