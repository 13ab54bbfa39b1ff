"""Check what the text says, without stopping a reader who has changed a cell."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from gnnbook.teaching.replies import reply

STRICT = "GNNBOOK_STRICT"  # set by the tests, and when outputs are stored


@contextmanager
def claim(words: str) -> Iterator[None]:
    """Hold the assertions that guard a sentence, of which ``words`` are a quotation.

    If the block fails, a reader gets one line with the words, and the notebook runs on.
    """
    try:
        yield
    except Exception as error:
        if isinstance(error, AssertionError):
            line = "This run differs from the text, which says: “{words}”"
        else:
            line = "This run cannot check where the text says: “{words}”"
        if os.environ.get(STRICT):
            raise AssertionError(reply(line, words=words)) from error
        print(reply(line, words=words))
