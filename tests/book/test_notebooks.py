"""What nbval cannot see: that it runs every cell, and that a notebook is complete."""

import ast
import builtins
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import pairwise

import nbformat
from contents import NOTEBOOKS, PAGES, ROOT, each_chapter, each_notebook
from IPython.core.inputtransformer2 import TransformerManager

from gnnbook.plot.embedded import script
from gnnbook.teaching.solutions import CHECKS_MARK, CHINESE_MARKS, MARK


@cache
def validated(page):
    notebook = nbformat.read(ROOT / f"{page}.ipynb", as_version=4)
    nbformat.validate(notebook)
    return notebook


def cells(page, kind=None):
    return [cell for cell in validated(page).cells if kind in (None, cell.cell_type)]


def tags(cell):
    return set(cell.metadata.get("tags", []))


def is_figure(cell):
    return any("image/png" in out.get("data", {}) for out in cell.get("outputs", []))


def test_the_contents_list_every_page():
    files = [*ROOT.glob("book/*/*.ipynb"), *ROOT.glob("book/*/*.md")]
    found = [file.relative_to(ROOT).with_suffix("").as_posix() for file in files]
    assert sorted(found) == sorted(PAGES)


def test_a_plain_pytest_run_compares_every_code_cell(pytestconfig):
    assert pytestconfig.option.nbval and not pytestconfig.option.nbval_lax
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q"]
    command += ["--ignore-glob=*.py", "--assert=plain"]  # both only save time
    listing = subprocess.check_output(command, cwd=ROOT, text=True)
    collected = Counter(re.findall(r"^(\S+)\.ipynb::", listing, re.MULTILINE))
    english = [page for page in NOTEBOOKS if page.startswith("book/en/")]
    assert collected == {page: len(cells(page, "code")) for page in english}


@each_notebook
def test_cells_were_run_in_order_and_without_complaint(page):
    code = cells(page, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
    for cell in code:  # or one printed table would show as several boxes
        kinds = [output.output_type for output in cell.outputs]
        assert ("stream", "stream") not in pairwise(kinds), cell.id


@each_notebook
def test_an_output_is_exempt_only_where_an_assertion_checks_it(page):
    code = cells(page, "code")
    for cell, following in pairwise([*code, code[-1]]):
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source), cell.id
        exemptions = {tag for tag in tags(cell) if re.match("nbval|raises", tag)}
        if exemptions:
            assert exemptions == {"nbval-ignore-output"}, cell.id
            checks = cell.source
            if "remove-cell" in tags(following):
                checks += f"\n{following.source}"
            assert re.search(r"^\s*assert", checks, re.MULTILINE), cell.id


@each_chapter
def test_assertions_that_guard_the_prose_are_out_of_sight(page):
    for cell in cells(page, "code"):
        if "remove-cell" in tags(cell):
            assert cell.metadata.jupyter.source_hidden, cell.id  # for JupyterLab
            continue
        for statement in ast.parse(
            TransformerManager().transform_cell(cell.source)
        ).body:
            if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
                assert ast.Assert not in map(type, ast.walk(statement)), cell.id


@each_notebook
def test_no_assertion_is_arithmetic_on_literals(page):
    """No change to the chapter could make such an assertion fail."""
    given = {*dir(builtins), "np", "torch"}
    for cell in cells(page, "code"):
        tree = ast.parse(TransformerManager().transform_cell(cell.source))
        for test in (n.test for n in ast.walk(tree) if isinstance(n, ast.Assert)):
            for claim in test.values if isinstance(test, ast.BoolOp) else [test]:
                names = {n.id for n in ast.walk(claim) if isinstance(n, ast.Name)}
                assert names - given, ast.unparse(claim)


@each_chapter
def test_chapters_point_to_further_reading(page):
    prose = "\n\n".join(cell.source for cell in cells(page, "markdown"))
    [section] = re.findall(r"(?ms)^## (?:Further reading|延伸阅读)$(.*?)^## ", prose)
    pointers = re.findall(r"(?m)^- .*", section)
    assert 2 <= len(pointers) <= 4
    assert all("](bibliography.md#" in pointer for pointer in pointers)


@each_notebook
def test_no_cell_hides_its_value_with_a_semicolon(page):
    """Jupyter would store no output, and nbval would still get one."""
    assert [c.id for c in cells(page, "code") if c.source.rstrip().endswith(";")] == []


@each_notebook
def test_prose_needs_nothing_that_jupyterlab_lacks(page):
    directive_or_role = r"^(```|:::)+\{|\{[\w:-]+\}`|^\([\w-]+\)=$"
    for cell in cells(page, "markdown"):
        assert not re.search(directive_or_role, cell.source, re.MULTILINE), cell.id


@each_notebook
def test_figures_have_alt_text_and_a_caption(page):
    for cell, following in pairwise(cells(page)):
        if is_figure(cell):
            assert cell.metadata.mystnb.image.alt, cell.id
            assert following.source.startswith("**"), cell.id


@each_notebook
def test_explorable_figures_have_the_current_script_and_a_caption(page):
    for cell, following in pairwise(cells(page)):
        for output in cell.get("outputs", []):
            stored = output.get("data", {}).get("text/html", "")
            if kind := re.match(r"<gnnbook-(\w+)", stored):
                assert stored.endswith(script(kind[1])), cell.id
                assert following.source.startswith(("**Try it.**", "**试一试**")), (
                    cell.id
                )


@each_chapter
def test_chapters_have_numbered_figures_and_solved_exercises(page):
    prose = "\n".join(cell.source for cell in cells(page, "markdown"))
    number = re.match(r"# (\d+)\. ", prose)[1]
    count = sum(map(is_figure, cells(page)))
    captions = re.findall(r"^\*\*(?:Figure|图) (\d+\.\d+)\.?\*\*", prose, re.MULTILINE)
    assert captions == [f"{number}.{n}" for n in range(1, count + 1)]
    assert count >= 2

    exercises = re.findall(rf"^### {number}\.\d+ ", prose, re.MULTILINE)
    solved = [
        cell.source.endswith("</details>") and "solution" in tags(following)
        for cell, following in pairwise(cells(page))
    ]
    assert len(exercises) == sum(solved) >= 3


@each_notebook
def test_a_collapsed_solution_shows_no_code_and_no_output(page):
    solving = False
    for cell in cells(page):
        if cell.cell_type == "markdown":
            solving = cell.source.endswith("</details>")
            continue
        assert ("solution" in tags(cell)) == solving, cell.id
        if solving:
            assert cell.metadata.jupyter.source_hidden, cell.id
            mark = CHECKS_MARK if "remove-cell" in tags(cell) else MARK
            mark = CHINESE_MARKS[mark] if page.startswith("book/zh") else mark
            assert cell.source.startswith(f"{mark}\n"), cell.id
            for output in cell.outputs:
                assert output.data["text/html"].startswith("<details><"), cell.id


@each_chapter
def test_the_solution_in_code_passes_its_check(page):
    [solution] = [
        cell
        for cell in cells(page, "code")
        if "solution" in tags(cell) and "= check(" in cell.source
    ]
    praise = "在全部 14 个图上都正确" if "/zh/" in page else "Correct on all 14 graphs"
    assert praise in solution.outputs[0].data["text/plain"]


@each_notebook
def test_the_first_cell_fetches_all_that_the_notebook_needs(page):
    setup, *code = (cell.source for cell in cells(page, "code"))
    paragraphs = set(setup.split("\n\n"))
    assert paragraphs >= set(cells(PAGES[0], "code")[0].source.split("\n\n"))
    with_files = set(cells("book/en/10-papers", "code")[0].source.split("\n\n"))
    assert (paragraphs >= with_files) == any('"../' in source for source in code)
    for library, use in [("torch_geometric",) * 2, ("rdkit", "rdkit|from_smiles")]:
        assert (library in setup) == any(re.search(use, source) for source in code)
