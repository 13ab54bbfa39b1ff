"""`make handouts` leaks no answer, of the book's or the teacher's, and stands alone."""

import ast
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import pytest
from bookext import bundle, handouts
from bookext.contents import EDITIONS
from contents import NOTEBOOKS, ROOT
from environments import commit
from IPython.core.inputtransformer2 import TransformerManager

SECRET = "the teacher's own answer"


def copy_of_the_book(folder):
    bundle.gather(folder, EDITIONS, None)
    for readme in ROOT.glob("book/README.*.md"):
        shutil.copy(readme, folder / "book")
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    target = tmp_path_factory.mktemp("handouts")
    handouts.write(target, copy_of_the_book(tmp_path_factory.mktemp("book")))
    return target


def cells(root, page):
    return nbformat.read(root / f"{page}.ipynb", 4).cells


def texts(folder):
    """All that can be read in each file of the folder."""
    for path in folder.rglob("*.*"):
        if path.suffix == ".ipynb":
            yield path, "\n".join(c.source for c in nbformat.read(path, 4).cells)
        elif path.is_file() and path.suffix != ".png":
            yield path, path.read_text("utf-8")


def test_the_notebooks_lack_solutions_and_hidden_checks_and_nothing_else(folder):
    for page in NOTEBOOKS:
        nbformat.validate(nbformat.read(folder / f"{page}.ipynb", 4))
        expected = [
            cell.id
            for cell in cells(ROOT, page)
            if "solution" not in cell.metadata.get("tags", [])
            and not cell.source.startswith(("<details", "# Checks of", "# 核对"))
        ]
        assert [cell.id for cell in cells(folder, page)] == expected


def test_no_paragraph_of_a_solution_is_anywhere(folder):
    everything = "\n".join(text for _, text in texts(folder))
    paragraphs = [
        paragraph
        for path, text in texts(ROOT / "book")
        if path.parent.name in EDITIONS
        for fold in re.findall(r'(?s)"solution">.*?</summary>(.*?)</details>', text)
        for paragraph in fold.splitlines()
        if len(paragraph) > 60 and not paragraph.startswith(("\\", "|"))
    ]
    assert any("self-training" in paragraph for paragraph in paragraphs)
    assert [paragraph for paragraph in paragraphs if paragraph in everything] == []
    assert "benchmarks/projects.py" not in everything
    assert "where to brush up" in everything  # the self-test is no exercise


def test_a_reference_is_only_a_call_of_the_package(folder):
    """Which the exercise forbids. Any other would be an answer."""
    for page in NOTEBOOKS:
        code = (cell.source for cell in cells(folder, page) if cell.cell_type == "code")
        tree = ast.parse("\n".join(map(TransformerManager().transform_cell, code)))
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == "reference":
                [only] = node.body
                parts = {type(part) for part in ast.walk(only)}
                assert ast.BinOp not in parts and "F." not in ast.unparse(only), page
    assert not list(folder.rglob("cases.py"))


def test_no_handout_uses_a_name_that_only_a_removed_cell_defined(folder):
    undefined = ["check", "--isolated", "--no-cache", "--select", "F821"]
    subprocess.run([sys.executable, "-m", "ruff", *undefined, folder], check=True)


def test_every_link_leads_to_a_file_of_the_folder(folder):
    links = [
        path.parent / unquote(link)
        for path, text in texts(folder)
        if path.suffix in (".md", ".ipynb")
        for link in re.findall(r'(?:\]\(|href=")([\w./-]+\.\w+)[#)"]', text)
    ]
    assert len(links) > 500 and [link for link in links if not link.exists()] == []


def test_the_api_page_says_how_to_get_each_entry(folder):
    page = (folder / "book/zh/api.md").read_text("utf-8")
    assert "eval-rst" not in page and "help(gnnbook.plot.graph)" in page


def test_the_readme_is_for_students_in_both_languages(folder):
    readme = (folder / "README.md").read_text("utf-8")
    english, chinese = re.findall(r"(?s)```bash\n(.*?)```", readme)
    assert english == chinese and "make" not in readme and "练习" in readme


@pytest.fixture
def book(tmp_path):
    return copy_of_the_book(tmp_path / "book")


def teach(book, *changes):
    path = book / "book/zh/02-sum.ipynb"
    notebook = nbformat.read(path, 4)
    for change in changes:
        change(notebook.cells, {cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)


def fill_in(cells, named):
    task = named["code-blank"]
    task.source = task.source.replace('"""\n', f'"""\n    return "{SECRET}"\n')


def add_a_cell(cells, named):
    cells.append(nbformat.v4.new_code_cell(f"# {SECRET}"))


def leave_an_output(cells, named):
    named["code-blank"].outputs[0].text = SECRET


def annotate(cells, named):
    named["code-exercise"].source += SECRET


def leaks(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if SECRET.encode() in path.read_bytes()]


def test_in_a_clone_nothing_typed_since_the_last_commit_is_handed_out(book, tmp_path):
    commit(book)
    teach(book, fill_in, add_a_cell, leave_an_output, annotate)
    (book / "book/examples/mine.py").write_text(SECRET)
    (target := tmp_path / "handouts").mkdir()
    (target / "tried-here.ipynb").write_text(SECRET)
    handouts.write(target, book)
    assert leaks(target) == [] and (target / "book/zh/02-sum.ipynb").exists()
    assert len(leaks(book)) == 2


def test_added_cells_and_files_stay_out_unless_they_are_meant(book, tmp_path, capsys):
    def set_a_task(cells, named):
        tagged = {"tags": ["handout"]}
        cells.append(nbformat.v4.new_markdown_cell("Homework", metadata=tagged))

    teach(book, add_a_cell, leave_an_output, set_a_task)
    (book / "book/zh/Untitled.ipynb").write_text(SECRET)
    handouts.write(target := tmp_path / "handouts", book)
    assert leaks(target) == []
    assert cells(target, "book/zh/02-sum")[-1].source == "Homework"
    assert "Left out an added cell of book/zh/02-sum.ipynb" in capsys.readouterr().out


def test_an_answer_that_was_committed_stops_it(book, tmp_path):
    teach(book, fill_in)
    commit(book)
    with pytest.raises(ValueError, match=r"book/zh/02-sum\.ipynb has been answered"):
        handouts.write(tmp_path / "handouts", book)
    assert [path.name for path in tmp_path.iterdir()] == ["book"]
