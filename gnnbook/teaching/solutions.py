"""An IPython extension that folds away what a solution prints.

JupyterLab shows the first line of a collapsed cell, and all its output once it has run.
So a solution's cell starts with a mark below, and its output comes back closed.
"""

import html
import io
from contextlib import ExitStack, redirect_stdout
from typing import Any

from gnnbook.teaching.replies import reply

MARK, CHECKS_MARK = "# Solution", "# Checks of the solution"
CHINESE_MARKS = {MARK: "# 解答的代码", CHECKS_MARK: "# 核对解答中的结论"}


def load_ipython_extension(shell: Any) -> None:
    capture, printed = ExitStack(), io.StringIO()

    def before(cell: Any) -> None:
        if cell.raw_cell.partition("\n")[0] in {
            *CHINESE_MARKS,
            *CHINESE_MARKS.values(),
        }:
            capture.enter_context(redirect_stdout(printed))

    def after(result: Any) -> None:
        capture.close()
        if text := printed.getvalue():
            printed.seek(0)
            printed.truncate()
            summary = reply("The solution's output")
            folded = (
                f"<details><summary>{summary}</summary>"
                f"<pre>{html.escape(text)}</pre></details>"
            )
            shell.display_pub.publish({"text/html": folded, "text/plain": text})

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", after)
