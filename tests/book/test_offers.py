"""What a page offers: its downloads, the whole book, and a way to report a mistake."""

import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from bookext import mistakes, pdf
from bookext.contents import EDITIONS, built
from playwright.sync_api import expect
from pypdf import PdfReader

each_edition = pytest.mark.parametrize("edition", EDITIONS)
MENU = {
    "en": [
        "This page as a notebook (.ipynb)",
        "All notebooks and the package (.zip)",
        "Print this page",
    ],
    "zh": ["本页的笔记本（.ipynb）", "全部笔记本和软件包（.zip）", "打印本页"],
}
PARTS = {
    "en": {"": ["book/en/preface"], "Deriving GCN": ["book/en/02-sum"]},
    "zh": {"": ["book/zh/notation"]},
}


@pytest.fixture(scope="module")
def printed(browser, site, tmp_path_factory):
    """A copy of the site after `make pdf`, for a book of very few pages."""
    copy = tmp_path_factory.mktemp("printed") / "html"
    shutil.copytree(site, copy, ignore=shutil.ignore_patterns("_sources", "_modules"))
    pdf.publish(copy, PARTS)
    return copy


def open_menu(tab, file):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(file.as_uri())
    tab.locator(".dropdown-download-buttons > button").tap()
    items = tab.locator(".dropdown-download-buttons .dropdown-item")
    for item in items.all():
        expect(item.locator(".btn__text-container")).to_be_in_viewport(ratio=1)
    return items


@each_edition
def test_the_menu_names_its_items_and_no_book_that_was_not_printed(tab, site, edition):
    items = open_menu(tab, site / built(f"book/{edition}/04-mean"))
    if list((site / built(f"book/{edition}/04-mean")).parents[2].glob("*.pdf")):
        items = items.filter(has_not_text=".pdf")  # a site that came ready-made
    expect(items).to_have_text(MENU[edition])


@pytest.mark.parametrize(
    ("edition", "words"), [("en", "The whole book (.pdf, "), ("zh", "全书（.pdf，")]
)
def test_a_printed_book_is_in_the_site_and_in_its_menu(tab, printed, edition, words):
    name = f"gnnbook-{edition}.pdf"
    [inside] = printed.rglob(name)
    assert inside.read_bytes() == (printed.parent / name).read_bytes()
    items = open_menu(tab, printed / built(f"book/{edition}/glossary"))
    expect(items.filter(has_text=words)).to_have_attribute("href", inside.as_uri())
    tab.goto((inside.parent / "genindex.html").as_uri())  # which has no menu


def test_the_pdf_has_bookmarks_figures_solutions_and_inward_links(printed):
    book = PdfReader(printed.parent / "gnnbook-en.pdf")
    preface, part, [chapter] = book.outline
    assert (preface.title, part.title) == ("GCN and GAT, step by step", "Deriving GCN")
    sheets = book.pages[book.get_destination_page_number(chapter) :]
    text = " ".join(sheet.extract_text() for sheet in sheets)
    assert text.startswith("2. Sum") and "check(edge_by_edge" in text
    assert "Report a mistake" not in text and "Scroll sideways" not in text
    assert sum(len(sheet.images) for sheet in sheets) >= 5
    links = [
        link.get_object() for sheet in book.pages for link in sheet.annotations or []
    ]
    assert any("/Dest" in link for link in links) and "file:" not in str(links)


@pytest.mark.parametrize(
    ("edition", "words", "title"),
    [
        ("en", "Report a mistake on this page", "Mistake in “4. Mean"),
        ("zh", "报告本页的错误", "勘误：4. 均值"),
    ],
)
def test_a_mistake_can_be_reported_from_anywhere_in_a_page(
    tab, site, edition, words, title
):
    tab.set_viewport_size({"width": 360, "height": 800})
    tab.goto((site / built(f"book/{edition}/04-mean")).as_uri())
    tab.locator("article h2").last.scroll_into_view_if_needed()
    for button in tab.locator(".article-header-buttons > :visible").all():
        expect(button).to_be_in_viewport(ratio=1)
    flag, foot = tab.get_by_role("link", name=words).all()
    expect(flag).to_be_in_viewport()
    expect(foot).to_have_text(words)
    assert flag.get_attribute("href") == foot.get_attribute("href")
    form, _, query = foot.get_attribute("href").partition("?")
    assert form == "https://github.com/OWNER/NAME/issues/new"
    assert parse_qs(query)["title"][0].startswith(title)
    assert f"book/{edition}/04-mean.ipynb" in parse_qs(query)["body"][0]


def test_gitlab_has_its_own_form_and_another_host_gets_the_repository():
    page = ("Q&A {1} #2", "book/en/questions.md", "en")
    url = urlsplit(mistakes.report_url("https://gitlab.com/a/b/c", *page))
    fields = parse_qs(url.query)
    assert url.path == "/a/b/c/-/issues/new"
    assert fields["issue[title]"] == ["Mistake in “Q&A {1} #2”"]
    assert "book/en/questions.md" in fields["issue[description]"][0]
    other = "https://git.example/a/b"
    assert mistakes.report_url(other, *page) == other
