"""The Chinese edition has the English one's code and formulas, and is up to date."""

import re
import shutil

import nbformat
import pytest
from bookext import phrases, translation
from bookext.contents import ROOT

TWINS = {english.name: (english, chinese) for english, chinese in translation.twins()}
each_twin = pytest.mark.parametrize(("english", "chinese"), TWINS.values(), ids=TWINS)


def pieces(path):
    if path.suffix == ".md":
        return [
            path.read_text("utf-8").partition(" -->\n\n")[2] or path.read_text("utf-8")
        ]
    return [translation.prose(cell) for cell in nbformat.read(path, 4).cells]


def formulas(text):
    text = re.sub(r"`[^`\n]*`", "", text)  # a dollar sign in code is money
    found = re.findall(r"\$\$.*?\$\$|\$.*?\$", text, re.DOTALL)
    return {re.sub(r"\\text\{[^}]*\}|\s", "", formula) for formula in found}


def test_both_editions_have_the_same_pages():
    names = {path.name for path in (ROOT / "book/zh").glob("[!.]*")}
    assert names == {*TWINS, "edition.yml", "phrases"}


@each_twin
def test_the_translation_is_current(english, chinese):
    assert translation.outdated(english, chinese) == []
    if english.suffix == ".ipynb":
        in_step = nbformat.read(chinese, 4) == translation.merged(english, chinese)
        assert in_step, "The code or its output differs. Run: make sync"


@each_twin
def test_no_formula_heading_or_paragraph_is_missing(english, chinese):
    for original, text in zip(pieces(english), pieces(chinese), strict=True):
        assert formulas(original) <= formulas(text)
        assert not original or re.search("[\u4e00-\u9fff]", text)
        assert text.count("\n\n") >= original.count("\n\n")
        for mark in (r"(?m)^#+ ", r"(?m)^\|", "<details"):
            assert len(re.findall(mark, text)) >= len(re.findall(mark, original))


@each_twin
def test_phrases_in_code_are_chinese_and_in_use(english, chinese):
    if english.suffix == ".ipynb":
        code = "\n".join(cell.source for cell in nbformat.read(english, 4).cells)
        for phrase, text in phrases.table(english).items():
            assert f'"{phrase}"' in code and re.search("[\u4e00-\u9fff]", text)


@pytest.fixture
def copies(tmp_path):
    name = "03-self-loops.ipynb"  # by which the English one finds its phrases
    pair = zip(TWINS[name], (name, "zh.ipynb"), strict=True)
    return [shutil.copy(path, tmp_path / name) for path, name in pair]


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change({cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)


def test_code_is_copied_and_changed_prose_is_reported(copies):
    english, chinese = copies

    def change(cells):
        cells["dense"].source += "  # edited"
        cells["cause"].source += " Edited."
        cells["one-node"].metadata.mystnb.image.alt += " Edited."

    edit(english, change)
    before = pieces(chinese)
    nbformat.write(translation.merged(english, chinese), chinese)
    assert "# edited" in chinese.read_text("utf-8") and pieces(chinese) == before
    stale = ["zh.ipynb, cell cause", "zh.ipynb, cell one-node"]
    assert translation.outdated(english, chinese) == stale
    translation.accept(english, chinese)
    assert translation.outdated(english, chinese) == []


def test_a_translation_is_never_dropped_or_faked(copies):
    english, chinese = copies
    edit(english, lambda cells: cells["cause"].update(id="renamed"))
    with pytest.raises(ValueError, match="'cause'"):
        translation.merged(english, chinese)
    chinese.unlink()
    translation.accept(english, chinese)
    assert "zh.ipynb, cell title" in translation.outdated(english, chinese)


def test_a_changed_docstring_is_reported(copies):
    def change(cells):
        blank = cells["code-blank"]
        blank.source = blank.source.replace("Return the sum", "Compute the sum")

    edit(copies[0], change)
    [stale] = translation.outdated(*copies)
    assert stale.startswith('phrases/03-self-loops.yml, "Compute the sum')
