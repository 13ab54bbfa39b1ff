"""Molecules, against structures that are written out by hand and against PyG."""

import re
import sys

import numpy as np
import pytest
import torch
from torch_geometric.utils import from_smiles as with_pyg

import gnnbook
from gnnbook import from_smiles

CAFFEINE = "Cn1cnc2c1c(=O)n(C)c(=O)n2C"


def marked(rows):
    return [row.nonzero().flatten().tolist() for row in rows]


def test_each_column_is_as_documented():
    graph, x = from_smiles("N#CC(=O)[O-]")
    assert marked(x) == [
        [1, 10, 14, 18],
        [0, 11, 14, 18],
        [0, 12, 14, 19],
        [2, 10, 14, 19],
        [2, 10, 14, 19, 23],
    ]
    assert x[4, 23] == -1 and (graph.weights == 1).all()
    bonds = graph.edge_features[graph.find_edges([0, 1, 2], [1, 2, 3])]
    assert marked(bonds) == [[2, 4], [0, 4], [1, 4]]

    graph, x = from_smiles("c1ccccc1")
    assert marked(x) == [[0, 11, 15, 19, 21, 22]] * 6
    assert marked(graph.edge_features) == [[3, 4, 5]] * 12

    _, x = from_smiles("C.N.O.F.P.S.Cl.Br.I.[SiH4]")
    assert torch.equal(x[:, :10], torch.eye(10))
    assert marked(from_smiles("CC(C)(C)C")[1][:2]) == [[0, 10, 17, 20], [0, 13, 14, 20]]


@pytest.mark.parametrize("text", [CAFFEINE, "CC(=O)Oc1ccccc1C(=O)O", "C[C@H](N)C=O"])
def test_atoms_and_bonds_are_pygs(text):
    (graph, x), theirs = from_smiles(text), with_pyg(text)
    assert sorted(graph.to_edge_index()[0].T.tolist()) == sorted(
        theirs.edge_index.T.tolist()
    )
    assert torch.equal(x[:, :3].argmax(dim=1) + 6, theirs.x[:, 0])


def test_single_atoms_and_salts_go_through_a_network():
    texts = ["C", "[Na+].[Cl-]", "CC(=O)[O-].[Na+]", " [H]O[H]\n", "[H+]", CAFFEINE]
    samples = [(*from_smiles(text), 0) for text in texts]
    sizes = [(len(x), len(graph.edge_features) // 2) for graph, x, _ in samples]
    assert sizes == [(1, 0), (2, 0), (5, 3), (1, 0), (1, 0), (14, 15)]
    model = gnnbook.GraphClassifier(gnnbook.GATv2Layer(24, 4, edge_dim=6), 4, 1)
    alone = torch.cat([model(gnnbook.collate([sample])) for sample in samples])
    torch.testing.assert_close(model(gnnbook.collate(samples)), alone)


@pytest.mark.parametrize(
    "text",
    ["C1CC", "C(C", "C(C)(C)(C)(C)C", "aspirin", "", " ", "CC O", "CC–O", None, np.nan],
)
def test_a_bad_string_is_quoted(text, capfd):
    with pytest.raises((TypeError, ValueError), match=re.escape(repr(text))):
        from_smiles(text)
    assert capfd.readouterr() == ("", "")


def test_without_rdkit_the_install_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(ImportError, match="pip install rdkit"):
        from_smiles("C")


@pytest.mark.needs_data("lipophilicity")
def test_lipophilicity():
    samples, pairs = gnnbook.lipophilicity(), gnnbook.lipophilicity(smiles=True)
    assert len(samples) == len(pairs) == 4200
    assert pairs[0] == ("Cn1c(CN2CCN(CC2)c3ccc(Cl)cc3)nc4ccccc14", 3.54)
    assert [y for *_, y in samples] == [y for _, y in pairs]
    assert torch.equal(samples[-1][1], from_smiles(pairs[-1][0])[1])
