"""A trained model with its preprocessing: saving it, loading it and applying it."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
import safetensors.torch
import torch
from torch import Tensor

import gnnbook
from gnnbook.backend.sparse_features import identity
from gnnbook.graph import exact_weights, name_edge
from gnnbook.tables.learning import features, labels
from gnnbook.tables.learning.designs import Design
from gnnbook.tables.phrases import counted, listing
from gnnbook.tables.reading.network import Contents, contents_of, read

FORMAT = 3
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"
_READING_OF_FORMAT_1 = ["directed", "unweighted", "id", "source", "target", "weight"]
_READING_OF_FORMAT_1 += ["combine", "missing"]
USE_WEIGHTS = ("gcn", "cheb", "linear", "propagation")  # they read the edges' weights


@dataclass(frozen=True)
class Predictor:
    model: Any
    design: Design
    reading: dict[str, Any]  # the options with which the tables were read
    weighted: bool
    features: list[features.Encoding]
    identity: list[str] | None  # the ids that own a column, if there are no features
    target: labels.Target
    degree: list[float] | None  # its shift and scale, if the model reads it
    decided: dict[str, Any]  # by the reader

    def predict(self, read: Contents, notes: list[str]) -> pd.DataFrame:
        require_usable_weights(self.design.kind, read)
        if self.weighted != is_weighted(read) and self.design.kind in USE_WEIGHTS:
            then, now = ("with", "none") if self.weighted else ("without", "some")
            notes.append(f"The model was trained {then} weights, but these have {now}.")
        x = self._features(read, notes)
        if self.degree is not None:
            x = features.with_degree(x, read.graph, *self.degree)
        with torch.no_grad():
            table = labels.decode(self.target, self.model(x, read.graph))
        table.insert(0, "id", read.graph.nodes)
        if highest := self.target.get("highest"):
            far = listing(table["id"][table["prediction"] > 2 * highest], 8)
            text = f"The answers for {far} are over twice training's highest label."
            notes += [text] * bool(far)
        return table

    def save(self, folder: Path) -> None:
        weights = safetensors.torch.save(self.model.state_dict())
        (folder / WEIGHTS).write_bytes(weights)
        described = {
            "format": FORMAT,
            "gnnbook": gnnbook.__version__,
            "weights_sha256": hashlib.sha256(weights).hexdigest(),
            **{name: value for name, value in vars(self).items() if name != "model"},
            "design": asdict(self.design),
        }
        described["sha256"] = _digest(described)
        text = json.dumps(described, ensure_ascii=False, allow_nan=False)
        (folder / DESCRIPTION).write_text(text + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Any) -> "Predictor":
        for path in (described := Path(folder, DESCRIPTION), Path(folder, WEIGHTS)):
            if not path.is_file():
                mend = "Name the folder that 'gnnbook train --out' wrote."
                raise FileNotFoundError(f"There is no {path}. {mend}")
        try:
            stored = json.loads(described.read_text("utf-8-sig"))
            if stored["format"] <= FORMAT:
                return cls._restore(stored, Path(folder, WEIGHTS).read_bytes())
        except (ValueError, LookupError, TypeError, RuntimeError) as error:
            cause = f"The model in {folder} is damaged ({error!r:.150})"
            mend = "Copy both of its files again from the same run, or train again."
            raise ValueError(f"{cause}. {mend}") from None
        cause = f"{described} has format {stored['format']!r}"
        raise ValueError(f"{cause}, but this gnnbook reads up to {FORMAT}. Upgrade it.")

    @classmethod
    def _restore(cls, stored: dict[str, Any], weights: bytes) -> "Predictor":
        if hashlib.sha256(weights).hexdigest() != stored["weights_sha256"]:
            raise ValueError(f"{WEIGHTS} does not match its checksum")
        if stored["format"] == 1:  # it has no checksum of its own, so look for gaps
            needed = [stored["reading"][name] for name in _READING_OF_FORMAT_1][:2]
            if _has_null({**stored, "reading": needed, "identity": []}):
                raise ValueError("a value is missing")
            stored |= {"degree": None, "decimal": None}
        elif stored.pop("sha256") != _digest(stored):
            raise ValueError(f"{DESCRIPTION} does not match its checksum")
        columns = features.columns_of(stored["features"])
        if stored["format"] < 3:  # one decimal mark for all columns, and 5% was 5
            nodes = {"whole": 1, "marks": dict.fromkeys(columns, stored["decimal"])}
            stored["decided"] = {"edges": {"whole": 1}, "nodes": nodes}
            stored["decided"]["listed"] = [str(stored["reading"]["missing"])]
        design = Design(**stored["design"])
        model = design.build(stored["target"]["task"]).float().eval()
        model.load_state_dict(safetensors.torch.load(weights))
        found = cls(model, design, *(stored[each.name] for each in fields(cls)[2:]))
        if stored["format"] == 1:  # and try it on one node
            node = nx.path_graph((found.identity or ["a"])[:1] * 2)
            empty = pd.DataFrame("", list(node), columns)
            found.predict(contents_of(read(node, empty, id=len(columns) + 1)), [])
        return found

    def _features(self, read: Contents, notes: list[str]) -> Tensor | None:
        if self.features and read.nodes is None:
            columns = listing(features.columns_of(self.features), 8)
            raise ValueError(f"The model needs the features {columns}. Pass --nodes.")
        if self.features and read.nodes:
            return features.encode(read.nodes, self.features, notes)
        if self.identity is None:
            return None
        place = pd.Index(self.identity, dtype=object).get_indexer(read.keys)
        new = [key for key, n in zip(read.keys, place, strict=True) if n < 0]
        if len(new) == len(place):
            cause = f"The model knows its nodes by their ids ({listing(self.identity)})"
            raise ValueError(f"{cause}, but none of {listing(new)}. Pass the old too.")
        if new and self.design.kind != "propagation":
            raise ValueError(
                f"The graph has {counted(len(new), 'new node')} ({listing(new)}). The "
                "model was trained without features, so it has weights only for the "
                "nodes that it knows. Train again, or use --model propagation."
            )
        return identity(torch.from_numpy(place), len(self.identity))


def _digest(described: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()


def _has_null(value: Any) -> bool:
    inner = list(value.values()) if isinstance(value, dict) else value
    return any(map(_has_null, inner)) if isinstance(inner, list) else value is None


def is_weighted(read: Contents) -> bool:
    return bool((exact_weights(read.graph) != 1).any())


def require_usable_weights(kind: str, read: Contents) -> None:
    for edge in (exact_weights(read.graph) < 0).nonzero()[: kind in USE_WEIGHTS]:
        cause = f"the edge {name_edge(read.graph, int(edge))} has a negative weight"
        mend = "Correct it, or pass --unweighted."
        raise ValueError(f"{read.name}: {cause}, which {kind} cannot normalize. {mend}")


def holds_a_model(folder: Path) -> bool:
    try:
        return "weights_sha256" in json.loads((folder / DESCRIPTION).read_bytes())
    except (OSError, ValueError, TypeError):
        return False
