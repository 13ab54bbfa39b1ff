"""A trained model with its preprocessing: saving it, loading it and applying it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import safetensors.torch
import torch
from torch import Tensor

import gnnbook
from gnnbook.io.network import Network
from gnnbook.io.table import counted, listing
from gnnbook.models import Stack
from gnnbook.workflow import features, labels
from gnnbook.workflow.search import build

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"
USE_WEIGHTS = ("gcn", "cheb")  # the kinds of model that read the edges' weights


@dataclass(frozen=True)
class Predictor:
    model: Stack
    design: dict[str, Any]
    reading: dict[str, Any]  # the options that gave the tables their meaning
    weighted: bool
    features: list[features.Encoding]
    identity: list[str] | None  # the ids that own a column, if there are no features
    target: labels.Target

    def predict(self, network: Network, notes: list[str]) -> pd.DataFrame:
        require_usable_weights(self.design["kind"], network)
        if self.weighted != is_weighted(network) and self.design["kind"] in USE_WEIGHTS:
            then, now = ("with", "none") if self.weighted else ("without", "some")
            notes.append(f"The model was trained {then} weights, but these have {now}.")
        return self.table(network, self._features(network, notes))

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
        }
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
            if stored["format"] == FORMAT:
                return cls._restore(stored, weights)
        except (ValueError, KeyError, TypeError, RuntimeError) as error:
            raise ValueError(
                f"The model in {folder} is damaged ({error!r:.150}). Copy both of its "
                "files again from the same run, or train again."
            ) from None
        raise ValueError(
            f"{folder / DESCRIPTION} has format {stored['format']!r}, but this gnnbook "
            f"reads format {FORMAT}. Upgrade gnnbook."
        )

    @classmethod
    def _restore(cls, stored: dict[str, Any], weights: bytes) -> "Predictor":
        if hashlib.sha256(weights).hexdigest() != stored["weights_sha256"]:
            raise ValueError(f"{WEIGHTS} does not match its checksum")
        model = build(**stored["design"]).float().eval()
        model.load_state_dict(safetensors.torch.load(weights))
        names = ("design", "reading", "weighted", "features", "identity", "target")
        return cls(model, *(stored[name] for name in names))

    def _features(self, network: Network, notes: list[str]) -> Tensor:
        if self.identity is None:
            if network._nodes is None:
                columns = listing((encoding["column"] for encoding in self.features), 8)
                raise ValueError(
                    f"The model needs the features {columns}. Pass their table with "
                    "--nodes."
                )
            return features.encode(network._nodes, self.features, notes)
        place = pd.Index(self.identity, dtype=object).get_indexer(network._keys)
        if new := [key for key, n in zip(network._keys, place, strict=True) if n < 0]:
            raise ValueError(
                f"The graph has {counted(len(new), 'new node')} ({listing(new)}). The "
                "model was trained without features, so it learned one row of weights "
                "for each node's identity, and has none for these. Train again on the "
                "new graph, or give the nodes features."
            )
        return features.identity(place, len(self.identity))


def is_weighted(network: Network) -> bool:
    return bool((network.graph._weights != 1).any())


def require_usable_weights(kind: str, network: Network) -> None:
    graph = network.graph
    if kind in USE_WEIGHTS and len(negative := (graph._weights < 0).nonzero()):
        raise ValueError(
            f"{network._name}: the edge {graph._name_edge(int(negative[0]))} has a "
            f"negative weight, which {kind} cannot normalize. Correct it, or pass "
            "--unweighted."
        )


def holds_a_model(folder: Path) -> bool:
    try:
        return "weights_sha256" in json.loads((folder / DESCRIPTION).read_bytes())
    except (OSError, ValueError, TypeError):
        return False
