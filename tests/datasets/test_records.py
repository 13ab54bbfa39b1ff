"""The houses and the listeners, against pandas' reading of the same files."""

import io

import pandas as pd
import pytest

import gnnbook
from gnnbook.datasets.download import read_files


@pytest.mark.needs_data("king_county")
def test_each_house_has_its_last_sale():
    sales = pd.read_csv(io.BytesIO(read_files("king_county")["kc_house_data.csv"]))
    last = sales.loc[sales.groupby("id")["date"].transform("max") == sales["date"]]
    facts = last.loc[:, "bedrooms":"yr_renovated"]
    expected = pd.concat([facts, last[["lat", "long", "price"]]], axis=1)
    x, places, prices = gnnbook.king_county()
    assert (x.shape, places.shape, prices.shape) == ((21436, 13), (21436, 2), (21436,))
    rows = zip(x.tolist(), places.tolist(), prices.tolist(), strict=True)
    assert sorted([*a, *b, c] for a, b, c in rows) == sorted(expected.values.tolist())


@pytest.mark.needs_data("lastfm")
def test_the_published_pairs():
    files, (train, test) = read_files("lastfm"), gnnbook.lastfm()
    for pairs, name in (train, "data1.txt"), (test, "test1.txt"):
        table = pd.read_csv(io.BytesIO(files[name]), sep="\t", header=None)
        assert (pairs.T + 1).tolist() == table[[0, 1]].values.tolist()
    assert (train.shape, test.shape) == ((2, 42135), (2, 10533))
    assert train.amax(dim=1).maximum(test.amax(dim=1)).tolist() == [1891, 4488]
    assert set(map(tuple, train.T.tolist())).isdisjoint(map(tuple, test.T.tolist()))
