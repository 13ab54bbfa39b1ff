"""What a user may decide about learning from their tables."""

from collections.abc import Sequence
from dataclasses import dataclass

from gnnbook.tables.reading.read_options import option, require_choice

Columns = str | Sequence[str] | None

DEFAULT_SEEDS = 5
BASELINES = ["linear", "propagation", "mlp"]
MODELS = ["gcn", "gat", "cheb", *BASELINES]
TASKS = ["classification", "regression", "multilabel"]
LINK_METHODS = {  # and what the report calls them
    "common_neighbours": "common neighbours",
    "adamic_adar": "Adamic-Adar",
    "resource_allocation": "resource allocation",
    "ranker": "learned ranker",
    "gae": "GAE",
}


@dataclass(frozen=True, kw_only=True)
class FeatureOptions:
    features: Columns = option("The columns to learn from, between commas, or none.")
    exclude: Columns = option("Columns to leave out, between commas.")
    categorical: Columns = option("Columns whose values are kinds, and not amounts.")


@dataclass(frozen=True, kw_only=True)
class LearnOptions(FeatureOptions):
    label: Columns = option("The column to predict, or several columns of 0 and 1.")
    task: str | None = option("classification, regression or multilabel.")
    scale: str | None = option("log or linear: the scale on which amounts are learned.")
    split: str | None = option("The column that says train, val or test.")
    val: float = option("The share of the labelled nodes to validate on.", 0.2)
    test: float = option("The share of the labelled nodes to test on.", 0.2)

    def __post_init__(self) -> None:
        require_choice("--task", self.task, TASKS)
        require_choice("--scale", self.scale, ["log", "linear"])
        if not (self.val > 0 and self.test > 0 and self.val + self.test < 1):
            rule = "--val and --test must be shares above 0 that add up to less than 1"
            raise ValueError(f"{rule}, not {self.val:g} and {self.test:g}.")
