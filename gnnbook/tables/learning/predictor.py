"""A trained model with its preprocessing: saving it, loading it and applying it."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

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
from gnnbook.tables.reading.network import Network, read

FORMAT = 2
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"
_READING_OF_FORMAT_1 = {"id", "source", "target", "weight", "combine", "missing"}
USE_WEIGHTS = ("gcn", "cheb", "propagation")  # the models that read the edges' weights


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
    decimal: str | None  # the mark that the nodes' table had

    def predict(self, network: Network, notes: list[str]) -> pd.DataFrame:
        require_usable_weights(self.design.kind, network)
        if self.weighted != is_weighted(network) and self.design.kind in USE_WEIGHTS:
            then, now = ("with", "none") if self.weighted else ("without", "some")
            notes.append(f"The model was trained {then} weights, but these have {now}.")
        if network._nodes:
            network._nodes.usual_decimal = self.decimal
        x = self._features(network, notes)
        if self.degree is not None:
            x = features.with_degree(x, network.graph, *self.degree)
        if x is None:
            raise ValueError("The model describes no input.")
        return self.table(network, x)

    def table(self, network: Network, x: Tensor) -> pd.DataFrame:
        with torch.no_grad():
            frame = labels.decode(self.target, self.model(x, network.graph))
        frame.insert(0, "id", list(network.graph.nodes))
        return frame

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
    def load(cls, folder: Path) -> "Predictor":
        for name in (DESCRIPTION, WEIGHTS):
            if not (folder / name).is_file():
                raise FileNotFoundError(
                    f"There is no {folder / name}. Name the folder that "
                    "'gnnbook train --out' wrote."
                )
        weights = (folder / WEIGHTS).read_bytes()
        try:
            stored = json.loads((folder / DESCRIPTION).read_text("utf-8-sig"))
            if stored["format"] == 1:
                return cls._restore_format_1(stored, weights)
            if stored["format"] <= FORMAT:
                if stored.pop("sha256") != _digest(stored):
                    raise ValueError(f"{DESCRIPTION} does not match its checksum")
                return cls._restore(stored, weights)
        except (ValueError, LookupError, TypeError, RuntimeError) as error:
            raise ValueError(
                f"The model in {folder} is damaged ({error!r:.150}). Copy both of its "
                "files again from the same run, or train again."
            ) from None
        raise ValueError(
            f"{folder / DESCRIPTION} has format {stored['format']!r}, but this gnnbook "
            f"reads formats up to {FORMAT}. Upgrade gnnbook."
        )

    @classmethod
    def _restore_format_1(cls, stored: dict[str, Any], weights: bytes) -> "Predictor":
        """It has no checksum of its own, so look for gaps, and try it on one node."""
        settled = {name: stored["reading"][name] for name in ("directed", "unweighted")}
        if _has_null({**stored, "reading": settled, "identity": []}):
            raise ValueError("a value is missing")
        if not stored["reading"].keys() >= _READING_OF_FORMAT_1:
            raise ValueError("a way of reading is missing")
        found = cls._restore(stored | {"degree": None, "decimal": None}, weights)
        node = (found.identity or ["a"])[0]
        empty = pd.DataFrame("", [0], features.columns_of(found.features))
        edges = pd.DataFrame({"source": [node], "target": [node]})
        found.predict(
            read(edges, empty.assign(**{" ": node}), id=empty.shape[1] + 1), []
        )
        return found

    @classmethod
    def _restore(cls, stored: dict[str, Any], weights: bytes) -> "Predictor":
        if hashlib.sha256(weights).hexdigest() != stored["weights_sha256"]:
            raise ValueError(f"{WEIGHTS} does not match its checksum")
        design = Design(**stored["design"])
        model = design.build(stored["target"]["task"]).float().eval()
        model.load_state_dict(safetensors.torch.load(weights))
        return cls(model, design, *(stored[each.name] for each in fields(cls)[2:]))

    def _features(self, network: Network, notes: list[str]) -> Tensor | None:
        if self.identity is None:
            if not self.features:
                return None
            if network._nodes is None:
                columns = listing(features.columns_of(self.features), 8)
                raise ValueError(
                    f"The model needs the features {columns}. Pass their table with "
                    "--nodes."
                )
            return features.encode(network._nodes, self.features, notes)
        place = pd.Index(self.identity, dtype=object).get_indexer(network._keys)
        new = [key for key, n in zip(network._keys, place, strict=True) if n < 0]
        if new and self.design.kind != "propagation":
            raise ValueError(
                f"The graph has {counted(len(new), 'new node')} ({listing(new)}). The "
                "model was trained without features, so it learned one row of weights "
                "for each node's identity, and has none for these. Train again on the "
                "new graph, give the nodes features, or use --model propagation."
            )
        return identity(torch.from_numpy(place), len(self.identity))


def _digest(described: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()


def _has_null(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value
    return value is None or (
        isinstance(value, dict | list) and any(map(_has_null, inner))
    )


def is_weighted(network: Network) -> bool:
    return bool((exact_weights(network.graph) != 1).any())


def require_usable_weights(kind: str, network: Network) -> None:
    graph = network.graph
    if kind in USE_WEIGHTS and len(negative := (exact_weights(graph) < 0).nonzero()):
        raise ValueError(
            f"{network._name}: the edge {name_edge(graph, int(negative[0]))} has a "
            f"negative weight, which {kind} cannot normalize. Correct it, or pass "
            "--unweighted."
        )


def holds_a_model(folder: Path) -> bool:
    try:
        return "weights_sha256" in json.loads((folder / DESCRIPTION).read_bytes())
    except (OSError, ValueError, TypeError):
        return False
