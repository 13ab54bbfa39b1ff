"""Public records that are no graph yet: houses, listeners and streamers."""

import csv
import io
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gnnbook.datasets.download import fetch, read_files

_FACTS = (
    "bedrooms bathrooms sqft_living sqft_lot floors waterfront view condition grade "
    "sqft_above sqft_basement yr_built yr_renovated"
)


def king_county() -> tuple[Tensor, Tensor, Tensor]:
    """King County: 21,436 houses around Seattle, sold from May 2014 to May 2015.

    A house that was sold more than once has its last sale. The values are as published,
    so the columns need standardizing, and one house claims 33 bedrooms.

    Returns:
        The features (N, 13), latitude and longitude in float64 (N, 2), and the prices
        in dollars (N,). The features are bedrooms, bathrooms, living area, area of the
        lot, floors, waterfront, view, condition, grade, area above ground, area of the
        basement, year built, and year renovated or 0. Areas are in square feet.
    """
    lines = read_files("king_county")["kc_house_data.csv"].decode().splitlines()
    by_date = sorted(csv.DictReader(lines), key=lambda sale: sale["date"])
    houses = {sale["id"]: sale for sale in by_date}.values()
    names = [*_FACTS.split(), "lat", "long", "price"]
    table = torch.from_numpy(np.array([[h[n] for n in names] for h in houses], float))
    dtype = torch.get_default_dtype()
    return table[:, :13].to(dtype), table[:, 13:15], table[:, 15].to(dtype)


def lastfm() -> tuple[Tensor, Tensor]:
    """Last.fm: which of 4,489 artists each of 1,892 listeners has played.

    Returns:
        The published 42,135 pairs to train on and 10,533 to test on, each of shape
        (2, M). Row 0 holds the listeners and row 1 the artists. Both count from 0, so
        add 1,892 to the artists to put them in one graph.
    """
    files = read_files("lastfm")
    train, test = (
        torch.from_numpy(np.loadtxt(io.BytesIO(files[name]), np.int64, usecols=(0, 1)))
        for name in ("data1.txt", "test1.txt")
    )
    return train.T - 1, test.T - 1


def twitch() -> tuple[Path, Path]:
    """Twitch: 1,912 people who stream in Portuguese, and their 31,299 friendships.

    Returns:
        The paths of two CSV files as they were published, for :func:`read`: the edges,
        and the nodes. The edges refer to the nodes' column ``new_id``.
    """
    edges, nodes = fetch("twitch")
    return edges, nodes
