"""The command line: arguments in, a report out.

Reports go to standard output, and what was guessed to standard error. The commands
import what they need themselves, because pandas and scikit-learn are slow to load.
"""

import io
import json
import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import gnnbook
from gnnbook.cli.flags import Device, Edges, Json, Nodes, Seed, flag, usable, with_flags
from gnnbook.papers import reports
from gnnbook.papers import reproduce as reproducing
from gnnbook.tables.learning.learn_options import (
    DEFAULT_SEEDS,
    LINK_METHODS,
    MODELS,
    FeatureOptions,
    LearnOptions,
)
from gnnbook.tables.reading.read_options import ReadOptions

app = typer.Typer(
    help="Train graph networks on your own data, and reproduce the book's tables.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


Dataset = StrEnum("Dataset", ["karate", "cora", "citeseer"])
Model = StrEnum("Model", MODELS)  # type: ignore[misc]
Method = StrEnum("Method", list(LINK_METHODS))  # type: ignore[misc]

Table = Annotated[Path | None, Option(help="A CSV file. By default, print.")]
Seeds = Annotated[int | None, Option(min=1, max=10**6, help="The number of runs.")]


@app.command()
@with_flags("reading", ReadOptions)
def info(
    *, edges: Edges, nodes: Nodes = None, as_json: Json = False, reading: dict[str, Any]
) -> None:
    """Read your graph, and say what was guessed and found."""
    network = gnnbook.read(edges, nodes, **reading)
    print(json.dumps(network.counts | {"notes": network.notes}) if as_json else network)


@app.command()
@with_flags("reading", ReadOptions)
@with_flags("learning", LearnOptions)
def train(
    dataset: Annotated[
        Dataset | None, Argument(help="Built-in data. By default, karate.")
    ] = None,
    *,
    edges: Annotated[Path | None, Option(help="Your file of edges.")] = None,
    nodes: Nodes = None,
    out: Annotated[Path | None, Option(help="A folder for your results.")] = None,
    model: Annotated[
        Model | None,
        Option(help="By default, gcn, or a baseline that beats it on your own data."),
    ] = None,
    seeds: Seeds = None,
    seed: Seed = 0,
    device: Device = "cpu",
    as_json: Json = False,
    reading: dict[str, Any],
    learning: dict[str, Any],
) -> None:
    """Train on your own graph, or on built-in data by its paper's recipe."""
    kind = model and model.value
    if edges is None:
        own = {"nodes": nodes, "out": out, **reading, **learning}
        given = [flag(name) for name, value in own.items() if value is not None]
        if given := given + [f"--model {kind}"] * (kind in ("linear", "propagation")):
            raise ValueError(f"{given[0]} is for your own data. Pass --edges too.")
        name, runs = (dataset or Dataset.karate).value, range(seed, seed + (seeds or 1))
        report = reports.train_report(name, kind or "gcn", runs, usable(device))
        print(json.dumps(report) if as_json else reports.describe_training(report))
        return
    if dataset is not None:
        raise ValueError(f"Train either on {dataset.value} or on --edges, not on both.")

    from gnnbook.tables.learning.labelled import learn, require_result_folder
    from gnnbook.tables.learning.wording import describe

    LearnOptions(**learning)  # refuse bad flags now, and not after reading the files
    where = usable(device)
    if out is not None:
        require_result_folder(out)
    network = gnnbook.read(edges, nodes, **reading)
    _say(network)
    with _saying_notes():
        result = learn(
            network,
            model=kind,
            seeds=seeds or DEFAULT_SEEDS,
            seed=seed,
            device=where,
            **learning,
        )
    print(json.dumps(result.metrics) if as_json else describe(result.metrics))
    if out is not None:
        result.save(out)
    _say(f"Wrote {out}" if out else "Pass --out FOLDER to keep the predictions.")


@app.command()
@with_flags("reading", ReadOptions)
def predict(
    folder: Annotated[Path, Argument(help="What train wrote with --out.")],
    *,
    edges: Edges,
    nodes: Nodes = None,
    out: Table = None,
    reading: dict[str, Any],
) -> None:
    """Predict for every node of your graph with a saved model."""
    with _saying_notes():
        table = gnnbook.predict(folder, edges, nodes, **reading)
    _deliver(table, out)


@app.command()
@with_flags("reading", ReadOptions)
def communities(
    *,
    edges: Edges,
    nodes: Nodes = None,
    parts: Annotated[int | None, Option(min=1, help="How many to find.")] = None,
    out: Table = None,
    seed: Seed = 0,
    as_json: Json = False,
    reading: dict[str, Any],
) -> None:
    """Split your graph into communities, and give each node an embedding."""
    from gnnbook.tables.learning import unlabelled

    network = _read_for(out, ["id", "part", "z0"], edges, nodes, reading)
    _report(*unlabelled.communities(network, parts, seed), out, as_json)


@app.command()
@with_flags("reading", ReadOptions)
@with_flags("columns", FeatureOptions)
def links(
    *,
    edges: Edges,
    nodes: Nodes = None,
    top: Annotated[int, Option(min=1, max=10**6, help="How many to list.")] = 20,
    method: Annotated[
        Method | None, Option(help="By default, the best on held-out edges.")
    ] = None,
    out: Table = None,
    seed: Seed = 0,
    as_json: Json = False,
    reading: dict[str, Any],
    columns: dict[str, Any],
) -> None:
    """List the links that are most likely to be missing from your graph."""
    from gnnbook.tables.learning import suggestions

    network = _read_for(out, ["source", "target", "score"], edges, nodes, reading)
    chosen, options = method and method.value, FeatureOptions(**columns)
    found = suggestions.missing_links(network, top, chosen, seed, options)
    _report(*found, out, as_json)


@app.command()
def reproduce(
    rows: Annotated[
        list[str] | None, Argument(help="Rows such as gcn or step-3. By default, all.")
    ] = None,
    out: Annotated[Path, Option(help="The file to update.")] = Path("results.json"),
    seeds: Seeds = None,
    jobs: Annotated[int, Option(min=1, help="Runs at a time, one core each.")] = 1,
    device: Device = "cpu",
) -> None:
    """Regenerate the book's tables. After an interruption, repeat the command."""
    chosen = reproducing.select_rows(rows or [], seeds)
    try:
        results = reproducing.reproduce(chosen, out, usable(device), jobs)
    except KeyboardInterrupt:
        _say("Interrupted. Repeat the command to continue.")
        raise typer.Exit(130) from None
    print(reports.describe_rows(chosen, results))
    print(f"Wrote {out}")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a name's letters
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        app()
    except (OSError, ValueError, FloatingPointError) as error:
        sys.exit(f"Error: {error}")
    except (MemoryError, RuntimeError) as error:  # the second is PyTorch's way
        if not re.search("(?i)memory|bad_alloc", repr(error)):
            raise
        sys.exit("Error: Out of memory.")


def _say(text: object) -> None:
    print(text, file=sys.stderr)


@contextmanager
def _saying_notes() -> Iterator[None]:
    """Print the package's log and its warnings as plain lines."""
    log, handler = logging.getLogger("gnnbook"), logging.StreamHandler(sys.stderr)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = lambda message, *_, **__: _say(message)
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def _read_for(
    out: Path | None, header: list[str], edges: Path, nodes: Path | None, reading: Any
) -> Any:
    """Read the graph, once it is clear that the result has somewhere to go."""
    from gnnbook.tables import output

    if out is not None:
        output.require_own_table(out, header, whole=False)
    found = gnnbook.read(edges, nodes, **reading)
    _say(found)
    return found


def _report(
    table: Any, scores: dict[str, Any], text: str, out: Path | None, as_json: bool
) -> None:
    _say(text)
    if as_json:
        print(json.dumps(scores | ({} if out else {"rows": table.to_dict("records")})))
    if out or not as_json:
        _deliver(table, out)


def _deliver(table: Any, out: Path | None) -> None:
    from gnnbook.tables import output

    if out is None:
        print(output.csv_text(table), end="")
    else:
        output.write_table(table, out)
        _say(f"Wrote {out}")
