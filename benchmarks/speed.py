"""Compare gnnbook with PyG, and print the tables of the book's page on speed.

Every measurement has a process of its own, and this one imports no torch, because a
child's peak memory starts from its parent's. The contenders take turns, so that a slow
minute on the machine does not fall on one of them alone.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

MEASURE = Path(__file__).with_name("measure.py")
ROUNDS = 3
SHORT_ROUNDS = 5  # a round of so few seconds is at the mercy of other programs
KINDS = ["GCN", "GAT"]
RIVALS = ["PyG example", "PyG tuned", "PyG rebuilt"]
Setting = tuple[str, str, str]  # contender, kind of model, size of graph


class Figures(NamedTuple):
    seconds: float
    peak: float
    added: float  # the peak, less what Python and PyTorch hold before the work starts


def compare(settings: Sequence[Setting], rounds: int) -> list[Figures]:
    """The median over rounds, of each round's median time and of its memory."""
    table = [[measure(setting) for setting in settings] for _ in range(rounds)]
    return [
        Figures(*map(median, zip(*rounds_of_one, strict=True)))
        for rounds_of_one in zip(*table, strict=True)
    ]


def measure(setting: Setting) -> Figures:
    command = [sys.executable, str(MEASURE), *setting]
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode:
        sys.exit(f"Measuring {setting} failed. The largest needs 16 GB of memory.")
    found = json.loads(result.stdout)
    peak = found["peak"]
    return Figures(median(found["seconds"]), peak, peak - found["idle"])


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.2 else f"{seconds:.2f} s"


def against_pyg(kind: str, size: str) -> Figures:
    """Print one block of the first table, and return gnnbook's figures."""
    rivals = RIVALS[:2] if size == "molecules" else RIVALS
    settings = {code: (code, kind, size) for code in ["gnnbook", *rivals]}
    if size == "Cora":
        settings["gnnbook, CSR features"] = ("gnnbook", kind, "CSR")
    rounds = ROUNDS if size == "1" else SHORT_ROUNDS
    results = dict(zip(settings, compare([*settings.values()], rounds), strict=True))
    ours = results["gnnbook"]
    fastest = min(rivals, key=lambda code: results[code].seconds)
    for code, found in results.items():
        ratio = f"{found.seconds / ours.seconds:.2f}"
        row(
            f"{kind}, {'large' if size == '1' else size}" if found is ours else "",
            code,
            duration(found.seconds),
            f"**{ratio}**" if code == fastest else ratio,
            f"{found.peak / 1e9:.2f} GB",
        )
    return ours


def scaling(kind: str, large: Figures) -> None:
    tenfold = measure(("gnnbook", kind, "10"))
    row(
        kind,
        duration(tenfold.seconds),
        f"{tenfold.seconds / large.seconds:.1f}",
        f"{tenfold.added / 1e9:.2f} GB",
        f"{tenfold.added / large.added:.1f}",
    )


def main() -> None:
    row("Model", "Code", "Time", "Times gnnbook's", "Peak memory")
    row(*["---"] * 5)
    for size in ("Cora", "molecules"):
        for kind in KINDS:
            against_pyg(kind, size)
    large = {kind: against_pyg(kind, "1") for kind in KINDS}
    print()
    row(
        "Model",
        "Time",
        "Times the large graph's",
        "Added memory",
        "Times the large graph's",
    )
    row(*["---"] * 5)
    for kind in KINDS:
        scaling(kind, large[kind])


if __name__ == "__main__":
    main()
