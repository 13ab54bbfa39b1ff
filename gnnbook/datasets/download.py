"""Get a data set's files from a folder, and let pooch download the missing ones."""

import csv
import os
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import TqdmWarning, tqdm

_TIMEOUT, _RETRIES = 10, 2  # seconds of silence from the server, and further tries


class Source(NamedTuple):
    file: str  # within the data folder, such as "cora/ind.cora.x"
    sha256: str
    url: str


def sources(dataset: str) -> list[Source]:
    table = files(__package__).joinpath("sources.tsv").read_text("utf-8").splitlines()
    rows = (Source(**row) for row in csv.DictReader(table, delimiter="\t"))
    return [source for source in rows if source.file.startswith(f"{dataset}/")]


def read_files(dataset: str, without: str | None = None) -> dict[str, bytes]:
    """The contents of a data set's files by name."""
    return {path.name: path.read_bytes() for path in fetch(dataset, without)}


def fetch(dataset: str, without: str | None = None) -> list[Path]:
    """A data set's files. All have passed their checksum."""
    # Slow to import. In a notebook, it also warns of a progress bar that we do not use.
    with warnings.catch_warnings(action="ignore", category=TqdmWarning):
        import pooch

    chosen, mirror = os.environ.get("GNNBOOK_DATA"), os.environ.get("GNNBOOK_MIRROR")
    folder = Path(chosen or pooch.os_cache("gnnbook")).expanduser()
    wanted = [s for s in sources(dataset) if Path(s.file).name != without]
    store = pooch.Pooch(
        folder,
        f"{(mirror or '').rstrip('/')}/",
        {source.file: source.sha256 for source in wanted},
        {} if mirror else {source.file: source.url for source in wanted},
        retry_if_failed=_RETRIES,
        allow_updates=not chosen,  # the cache is ours to repair, a user's folder is not
    )

    def download(url: str, draft: str, _: Any) -> None:
        os.remove(draft)  # which only its owner could read, and so no mirror's server
        hooks = {"response": lambda answer, **_: None if answer.ok else answer.close()}
        pooch.HTTPDownloader(timeout=_TIMEOUT, hooks=hooks)(url, draft, store)

    paths, log = [], pooch.get_logger()
    log.disabled, was_disabled = True, log.disabled
    try:
        for source in tqdm(wanted, dataset, unit="file", leave=False, delay=1):
            paths.append(Path(store.fetch(source.file, downloader=download)))
    except (OSError, ValueError) as error:
        missing = [s for s in wanted if s == source or not (folder / s.file).exists()]
        lines = [
            f"Cannot load {dataset}: {_cause(error, store, source.file)}.",
            f"Put these files into {folder / dataset}:",
            *(f"  {Path(each.file).name}  from {each.url}" for each in missing),
            f"Or set GNNBOOK_DATA to a folder that has them in {dataset}/, or "
            "GNNBOOK_MIRROR to the address of such a folder.",
        ]
        raise OSError("\n".join(lines)) from None
    finally:
        log.disabled = was_disabled
    return paths


def _cause(error: Exception, store: Any, file: str) -> str:
    import requests

    url, path = store.get_url(file), store.abspath / file
    if isinstance(error, requests.HTTPError):
        return f"the server answered {error}"
    if isinstance(error, requests.RequestException):
        return f"downloading {url} failed ({type(error).__name__})"
    if isinstance(error, OSError):
        return f"{path} cannot be written or read ({error.strerror or error})"
    if path.exists() and not store.allow_updates:
        return f"{path} is not the expected file (wrong checksum)"
    return f"{url} gave a cut-off file, a login page or the like (wrong checksum)"
