"""Hidden cells name the sentences that they guard, and no cell spoils another."""

import ast
import re
import symtable

import nbformat
from bookext.phrases import QUOTATION
from contents import ROOT, each_notebook
from IPython.core.inputtransformer2 import TransformerManager

PREPARATIONS = ("setup", "style", "quiet")


def cells(page):
    return nbformat.read(ROOT / f"{page}.ipynb", 4).cells


def statements(cell):
    return ast.parse(TransformerManager().transform_cell(cell.source)).body


def is_hidden(cell):
    return "remove-cell" in cell.metadata.get("tags", [])


def as_read(markdown):
    """Without links' addresses, and the marks of emphasis, code and formulas."""
    return re.sub(r"\]\([^)]*\)|[\[*`$]", "", markdown).replace("]", "")


@each_notebook
def test_a_hidden_cell_does_nothing_outside_a_claim(page):
    for cell in cells(page):
        if is_hidden(cell) and cell.id not in PREPARATIONS:
            harmless = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
            others = [s for s in statements(cell) if not isinstance(s, harmless)]
            assert all(isinstance(other, ast.With) for other in others), cell.id
            assert len(others) == len(QUOTATION.findall(cell.source)) > 0, cell.id


@each_notebook
def test_a_claim_quotes_the_text(page):
    """An ellipsis skips within a paragraph. Only a solution's checks quote it."""
    prose = "\n".join(c.source for c in cells(page) if c.cell_type == "markdown")
    unfolded = re.sub(r"(?s)<details.*?</details>", "", prose)
    missing = []
    for cell in filter(is_hidden, cells(page)):
        text = as_read(prose if "solution" in cell.metadata.tags else unfolded)
        for words in QUOTATION.findall(cell.source):
            pattern = ".*".join(re.escape(part.strip()) for part in words.split("…"))
            if "\\" in words or not re.search(pattern, text):
                missing.append(words)
    assert missing == []


def names(statement):
    """The global names that a statement binds, and those that it takes from before."""
    tables = [symtable.symtable(ast.unparse(statement), "cell", "exec")]
    symbols = tables[0].get_symbols()
    bound = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    for table in tables:
        tables += table.get_children()
    symbols = [symbol for table in tables for symbol in table.get_symbols()]
    read = {s.get_name() for s in symbols if s.is_referenced() and s.is_global()}
    is_block = isinstance(statement, ast.For | ast.With | ast.If | ast.While | ast.Try)
    return bound, read - bound if is_block else read


@each_notebook
def test_no_cell_rebinds_a_name_that_an_earlier_cell_took_from_another(page):
    """Or else that cell would fail, or mislead, when it is run again."""
    binding, taken, spoiled = {}, set(), []
    for cell in (cell for cell in cells(page) if cell.cell_type == "code"):
        own, taken_here = set(), set()
        for statement in statements(cell):
            (bound, read), code = names(statement), ast.unparse(statement)
            taken_here |= (read - own) & binding.keys()
            spoiled += [(cell.id, n) for n in bound & taken if binding[n] != code]
            binding |= dict.fromkeys(bound, code)
            own |= bound
        if not is_hidden(cell):
            taken |= taken_here
    assert spoiled == []
