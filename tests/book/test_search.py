"""The search page in Chromium. The book is opened from disk, as the harder case."""

import json
import re
from urllib.parse import quote

import pytest
from bookext.contents import EDITIONS, ROOT
from playwright.sync_api import expect

RESULTS = """[...document.querySelectorAll("ul.search li")].map(item => ({
    page: item.firstChild.pathname.match(/([^/]+)\\.html/)[1],
    anchor: item.firstChild.hash.slice(1),
    text: item.innerText,
    marked: [...item.querySelectorAll(".highlighted")].map(mark => mark.textContent),
}))"""

RANKED = """queries => queries.map(query => resultsFor(query).results.slice(0, 5).map(
    ({page, passage}) => [page.name.split("/").at(-1), passage.heading]
))"""
TRACEBACKS = [
    """Traceback (most recent call last):
  File "/home/me/graph/attention.py", line 12, in <module>
    h = torch.softmax(layer(x, adjacency), dim=1)
KeyError: 'weight'

During handling of the above exception, another exception occurred:

{kind}: {text}""",
    """{kind}                    Traceback (most recent call last)
Cell In[7], line 2
----> 2 run = gnnbook.train(model, club, epochs=200)

File ~/gnnbook/training/loop.py:88, in train(model, data, epochs)
---> 88     raise {kind}(message)

{kind}: {text}""",
]


@pytest.fixture
def search(tab, site):
    def results(query, edition="en"):
        page = site / ("zh" if edition == "zh" else "") / "search.html"
        if tab.url.startswith(page.as_uri()):  # quicker than loading it again
            tab.evaluate("document.querySelector('#search-results').replaceChildren()")
            tab.evaluate("query => Search.performSearch(query)", query)
        else:
            tab.goto(f"{page.as_uri()}?q={quote(query)}")
        expect(tab.locator(".search-summary")).not_to_be_empty(timeout=15_000)
        return tab.evaluate(RESULTS)

    return results


@pytest.fixture
def first_five(search, tab):
    """Pages and headings for many queries at once, without drawing the results."""

    def results(queries, edition):
        search("zzzz", edition)
        return dict(zip(queries, tab.evaluate(RANKED, list(queries)), strict=True))

    return results


def pages(results):
    return [result["page"] for result in results]


def prose(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return "\n".join(
        "".join(c["source"]) for c in cells if c["cell_type"] == "markdown"
    )


def test_every_spelling_finds_the_same_and_is_highlighted(search):
    for edition, chapter, *spellings in [
        ("en", "12-limits", "over-smoothing", "oversmoothing", "Over smoothing"),
        ("en", "09-multi-head", "multi-head", "multihead"),
        ("en", "15-link-prediction", "auto-encoder", "autoencoder"),
        ("en", "05-symmetric-normalization", "normalization", "normalisation"),
        ("en", "02-sum", "neighbour", "neighbors"),
        ("en", "20-message-passing", "colour refinement", "color refinement"),
        ("en", "07-semi-supervised", "unlabelled", "unlabeled"),
        ("en", "bibliography", "Veličković", "velickovic"),
        ("zh", "20-message-passing", "over-squashing", "oversquashing"),
    ]:
        first, *others = [search(spelling, edition) for spelling in spellings]
        assert chapter in pages(first), spellings
        assert all(result["marked"] for result in first), spellings
        assert all(other == first for other in others), spellings


def test_the_chapter_the_glossary_and_the_questions_come_first(search):
    for edition, query, chapter in [
        ("en", "what is oversmoothing?", "12-limits"),
        ("en", "symmetric normalisation", "05-symmetric-normalization"),
        ("en", "attention", "08-attention"),
        ("en", "GraphSAGE", "20-message-passing"),
        ("en", "GCN", "06-gcn"),  # which is not in that chapter's title
        ("zh", "注意力机制", "08-attention"),
        ("zh", "什么是过平滑", "12-limits"),
        ("zh", "symmetric normalisation", "05-symmetric-normalization"),
    ]:
        first = pages(search(query, edition))[:3]
        assert set(first) == {chapter, "glossary", "questions"}, query


def test_a_loose_query_finds_its_passage(search):
    for edition, query, passage in [
        ("en", "layer norm", "layer normalization"),
        ("en", "why is my loss nan", "Why is my loss NaN?"),
        ("zh", "损失是NaN", "常见问题"),
        ("zh", "归一化", "归一化（normalization）"),
    ]:
        first = [result["text"] for result in search(query, edition)[:3]]
        assert any(passage in text for text in first), (query, first)


def test_a_name_finds_its_entry(search):
    for query, name, within in [
        ("add_self_loops", "add_self_loops", 1),
        ("gcnlayer", "GCNLayer", 1),
        ("gnnbook.aggregate()", "aggregate", 1),
        ("laplacian", "laplacian", 4),  # which is also a subject
    ]:
        anchors = [result["anchor"] for result in search(query)]
        assert f"gnnbook.{name}" in anchors[:within], query


def test_code_is_found_but_no_solution(search, site):
    assert "assert_close" in search("assert_close")[0]["text"]
    index = (site / "_static/search-text.js").read_text("utf-8")
    assert "assert check(" not in index and "Show the code" not in index


def test_results_show_formulas_and_no_tex(search, tab):
    for query in ("adjacency matrix", "eigenvalue"):
        for result in search(query):
            assert not re.search("[\\\\\ue000-\uf8ff]", result["text"]), result
        formulas = tab.locator("ul.search .math")
        assert formulas.count() == formulas.locator("mjx-container").count() > 0


def test_a_result_leads_to_its_place_and_leaves_formulas_whole(search, tab):
    search("oversmoothing")
    tab.locator("ul.search a[href*=glossary]").tap()
    expect(tab.locator("tr:target .highlighted")).to_have_text("Over-smoothing")
    expect(tab.locator("tr:target")).to_be_in_viewport()
    search("sum")  # as in \sum
    tab.locator("ul.search a[href*='02-sum']").tap()
    expect(tab.locator("h1 .highlighted").last).to_have_text("Sum")
    expect(tab.locator("article .math:not(:has(mjx-container))")).to_have_count(0)


def test_odd_queries_end_with_an_answer(search):
    for query in ("zzzz", "the", "(", "\\", "<b>qqq</b>", "constructor qqq", "苹果"):
        assert search(query) == [], query
    assert "11-spectral" in pages(search("cheby"))


@pytest.mark.parametrize("edition", EDITIONS)
def test_nonsense_finds_only_the_errors_and_the_glossary(
    search, first_five, tab, edition
):
    nonsense = ["asdfgh jkl", "chocolate cake", "banana", "q" * 500, "98765", "红烧肉"]
    assert first_five(nonsense, edition) == {query: [] for query in nonsense}
    for name in ("errors", "glossary"):
        assert search("qwerty", edition) == []
        summary = tab.locator(".search-summary")
        assert summary.inner_text().isascii() == (edition == "en")
        summary.locator(f"a[href*={name}]").tap()
        expect(tab).to_have_url(re.compile(f"book/{edition}/{name}.html"))


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_students_words_find_their_page(first_five, edition):
    table = (ROOT / "tests" / "book" / "queries.txt").read_text("utf-8")
    rows = [line.split(" | ") for line in table.splitlines() if " | " in line]
    wanted = {query: page for where, page, query in rows if edition in where.split()}
    found = first_five(wanted, edition)
    missed = {
        query: results
        for query, results in found.items()
        if not any(page.startswith(wanted[query]) for page, _ in results)
    }
    assert wanted and not missed


def test_a_question_finds_its_answer_in_other_words(first_five):
    for edition, query, heading in [
        ("en", "what if my nodes have no features", "What if there is no X?"),
        ("en", "nodes without attributes", "What if there is no X?"),
        ("zh", "节点没有特征怎么办", "没有 X 怎么办？"),
    ]:
        assert ["questions", heading] in first_five([query], edition)[query]


def test_any_one_slip_in_a_chapters_subject_is_forgiven(first_five):
    wanted = {}
    for word, page in [("attention", "08"), ("spectral", "11"), ("molecules", "16")]:
        for n, letter in enumerate(word):
            before, after = word[:n], word[n + 1 :]
            for middle in ("", "x", letter * 2):
                wanted[before + middle + after] = page
            wanted[before + after[:1] + letter + after[1:]] = page
    for query, results in first_five(wanted, "en").items():
        assert wanted[query] in [page[:2] for page, _ in results], query


def test_every_synonym_leads_to_words_of_the_book(search, tab):
    absent = "SYNONYMS.flatMap(([, ours]) => ours).filter(w => !placesOf(closed(w))[0])"
    nowhere = []
    for edition in EDITIONS:
        search("zzzz", edition)
        nowhere.append(set(tab.evaluate(absent)))
    assert not set.intersection(*nowhere)


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_number_leads_first_to_its_own_place(first_five, site, edition):
    wanted = {}
    for path in sorted((ROOT / "book" / edition).glob("[0-9]*.ipynb")):
        text, chapter = prose(path), int(path.name[:2])
        exercises = re.findall(r"(?m)^#+ (\d+\.\d+) ", text)
        figures = re.findall(r"(?m)^\*\*((?:Figure|图) (\d+\.\d+))", text)
        assert exercises and figures, path
        for form in ("chapter {}", "Ch. {}", "第{}章"):
            wanted[form.format(chapter)] = path.stem, f"{chapter}. "
        for number in exercises:
            for form in ("exercise {}", "ex {}", "{}", "练习 {}", "Solution to Ex. {}"):
                wanted[form.format(number)] = path.stem, f"{number} "
        built = site / ("zh" if edition == "zh" else "") / "book" / edition / path.name
        html = built.with_suffix(".html").read_text("utf-8")
        for label, number in figures:
            assert f'id="figure-{number.replace(".", "-")}"' in html, label
            for form in ("figure {}", "Fig. {}", "图{}"):
                wanted[form.format(number)] = path.stem, label
    for query in ("chapter 12, exercise 3", "第十二章第三题", "习题１２．３"):
        wanted[query] = "12-limits", "12.3 "
    title = "from nothing exercise" if edition == "en" else "从零开始 练习"
    wanted[f"{title} 2"] = "from-nothing", "2. "
    for query, results in first_five(wanted, edition).items():
        [page, heading], (its_page, start) = results[0], wanted[query]
        assert page == its_page and heading.startswith(start), query


def test_a_number_opens_the_page_at_its_place(search, tab):
    for edition, query, place in [
        ("en", "exercise 12.2", "section:target > h3:has-text('12.2')"),
        ("zh", "练习 12.2", "section:target > h3:has-text('12.2')"),
        ("en", "figure 7.2", ":target img"),
    ]:
        search(query, edition)
        tab.locator("ul.search a").first.tap()
        expect(tab.locator(place)).to_be_in_viewport()


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_error_is_found_with_other_numbers_and_names(first_five, edition):
    page = (ROOT / "book" / edition / "errors.md").read_text("utf-8")
    entries = re.findall(r"(?ms)^### (.*?)$.*?^```text\n(\w+): (.*?)```", page)
    assert len(entries) == page.count("\n### ") > 0
    wanted = {}
    for heading, kind, shown in entries:
        text = re.sub(r"\b\d+", lambda number: f"{number[0]}07", shown)
        text = re.sub(r"(?<!\w)'(?!gnnbook)\w+'|\w+(?=\.csv)", "'my_own'", text)
        text = text.replace("...", "/home/me/data/")
        for form in ("{kind}: {text}", *TRACEBACKS):
            wanted[form.format(kind=kind, text=text)] = heading
    for query, results in first_five(wanted, edition).items():
        assert results[0] == ["errors", wanted[query]], query


def test_a_long_traceback_can_be_pasted_into_the_box(search, tab):
    search("zzzz")
    frames = '  File "/home/me/train.py", line 9, in forward\n' * 300
    box = tab.locator(".bd-search-container input[name=q]")
    box.fill(f"{frames}ValueError: x has shape (5, 2), but the graph has 34 nodes")
    box.press("Enter")
    expect(tab.locator("ul.search a").first).to_contain_text("number of rows")
    assert len(tab.url) < 8000  # which servers accept
