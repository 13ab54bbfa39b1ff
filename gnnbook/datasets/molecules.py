"""Molecules as graphs: from SMILES strings, and two public collections."""

import csv
import re
from typing import Any

import torch
from torch import Tensor

from gnnbook.datasets.download import read_files
from gnnbook.datasets.tu import parse_tu
from gnnbook.graph import Graph

_ELEMENTS = ("C", "N", "O", "F", "P", "S", "Cl", "Br", "I")
_BONDS = ("SINGLE", "DOUBLE", "TRIPLE", "AROMATIC")
_ORBITALS = ("SP", "SP2", "SP3")


def from_smiles(text: str) -> tuple[Graph, Tensor]:
    """A molecule as ``(graph, x)``, from its SMILES string. This needs RDKit.

    The nodes are the atoms in the string's order, less the hydrogens, which are only
    counted unless they are special, as ``[2H]`` is. The edges are the bonds, so a
    salt's ions are not joined. No column tells mirror images apart. All but the charge
    hold 0 or 1.

    ======== ===================================================================
    ``x``    The atom
    ======== ===================================================================
    0 to 9   is C, N, O, F, P, S, Cl, Br, I, or any other element
    10 to 13 has 1, 2, 3, or more than 3 neighbours in the graph
    14 to 17 carries 0, 1, 2, or more than 2 hydrogens
    18 to 20 is hybridized as sp, sp² or sp³
    21, 22   is aromatic, is in a ring
    23       has this formal charge
    ======== ===================================================================

    The six columns of ``graph.edge_features`` say whether the bond is single, double,
    triple or aromatic, whether it is conjugated, and whether it is in a ring.
    """
    try:
        from rdkit import Chem, rdBase
    except ModuleNotFoundError:
        raise ImportError("Molecules need RDKit. Run: pip install rdkit") from None
    if not isinstance(text, str):
        raise TypeError(f"A SMILES string is text, such as 'CCO', and not {text!r}.")
    # RDKit would stop at a space or a foreign character, and read half a molecule.
    whole = re.fullmatch(r"\s*([!-~]+)\s*", text)
    with rdBase.BlockLogs():
        molecule = whole and Chem.MolFromSmiles(whole[1])
    if not molecule:
        raise ValueError(
            f"{text!r} is not the SMILES string of a molecule. Look for spaces, open "
            "brackets or rings, and atoms with too many bonds."
        )
    bonds, dtype = list(molecule.GetBonds()), torch.get_default_dtype()
    graph = Graph.from_edges(
        [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds],
        edge_features=torch.tensor([*map(_bond, bonds)], dtype=dtype).view(-1, 6),
        nodes=range(molecule.GetNumAtoms()),
    )
    return graph, torch.tensor([*map(_atom, molecule.GetAtoms())], dtype=dtype)


def lipophilicity(*, smiles: bool = False) -> list[tuple[Any, ...]]:
    """Lipophilicity: 4,200 drug-like molecules, each as ``(graph, x, label)``.

    ``graph`` and ``x`` are those of :func:`from_smiles`. The label is the measured
    logD: the logarithm of how much better the molecule dissolves in octanol than in
    water. The files hold no split.

    Args:
        smiles: If true, each is ``(text, label)`` instead, and RDKit is not needed.
    """
    lines = read_files("lipophilicity")["Lipophilicity.csv"].decode().splitlines()
    pairs = [(row["smiles"], float(row["exp"])) for row in csv.DictReader(lines)]
    return [(text, y) if smiles else (*from_smiles(text), y) for text, y in pairs]


def mutag(*, edge_features: bool = False) -> list[tuple[Graph, Tensor, int]]:
    """MUTAG: 188 molecules, each as ``(graph, x, label)``.

    ``x`` marks each atom's element in one of 7 columns. The label is 1 for the 125
    molecules that cause mutations, and 0 for the others.

    Args:
        edge_features: If true, ``graph.edge_features`` has shape (E, 4), and marks each
            bond as aromatic, single, double or triple (chapter 20).
    """
    # A folder or a mirror that was filled without the bonds must stay enough.
    files = read_files("mutag", None if edge_features else "MUTAG_edge_labels.txt")
    return parse_tu("MUTAG", files, edge_features)


def _atom(atom: Any) -> list[int]:
    return [
        *_one_of(atom.GetSymbol(), _ELEMENTS),
        atom.GetSymbol() not in _ELEMENTS,
        *_one_of(min(atom.GetDegree(), 4), (1, 2, 3, 4)),
        *_one_of(min(atom.GetTotalNumHs(), 3), (0, 1, 2, 3)),
        *_one_of(atom.GetHybridization().name, _ORBITALS),
        atom.GetIsAromatic(),
        atom.IsInRing(),
        atom.GetFormalCharge(),
    ]


def _bond(bond: Any) -> list[int]:
    kind = _one_of(bond.GetBondType().name, _BONDS)
    return [*kind, bond.GetIsConjugated(), bond.IsInRing()]


def _one_of(value: object, choices: tuple[object, ...]) -> list[bool]:
    return [value == choice for choice in choices]
