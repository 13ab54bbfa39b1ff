"""Type, paste, click and press keys in the explorable figures, as a reader would."""

import pytest
from playwright.sync_api import expect

from gnnbook import Graph, karate_club, plot, six_nodes

READ = {
    "−2.5": -2.5,
    "– 3": -3,
    " +.5 ": 0.5,
    "1/2": 0.5,
    "−1 / 3": -1 / 3,
    "-¾": -0.75,
    "－１２．５": -12.5,
    "１／４": 0.25,
    "3。5": 3.5,
    "2,5": 2.5,
    "0,125": 0.125,
    "1,234.5": 1234.5,
    "1,234,567": 1234567,
    "1E−3": 0.001,
}
REFUSED = [
    *["abc", "12abc", "<b>", "0x10", "Infinity", "1e101", "--2", "5%", "1.2.3"],
    *["1,234", "1, 2", "1,2,3", "1.234,5", "1 2", "1/0", "0/0", "1/2/3", "1 1/2"],
    *["1½", "2²", "", "-", "1/"],
]


@pytest.fixture
def box(tab, show):
    """Node 2's feature, which starts at 2, and is all that node 0 receives."""
    show(plot.explore(*six_nodes(), focus=0))
    return tab.get_by_label("feature of 2").first


def assert_in_use(tab, box, value):
    assert float(box.get_attribute("aria-valuenow")) == value
    result = tab.locator(".result").first.text_content().replace("−", "-")
    assert float(result) == pytest.approx(value, abs=0.0051)  # two decimals


def enter(tab, box, text, by):
    box.select_text()
    if not text:
        box.press("Delete")
    elif by == "pasting":
        tab.keyboard.insert_text(text)
    else:
        tab.keyboard.type(text)


@pytest.mark.parametrize("by", ["pasting", "typing"])
def test_a_number_is_read_however_it_is_written(tab, box, by):
    for text, value in READ.items():
        enter(tab, box, text, by)
        assert_in_use(tab, box, value)
        box.press("Enter")
        assert tab.locator(".refusal").first.text_content() == "", text
        enter(tab, box, box.input_value(), "pasting")  # what it shows means the same
        assert_in_use(tab, box, value)


@pytest.mark.parametrize("by", ["pasting", "typing"])
def test_anything_else_is_refused_and_the_old_number_stays(tab, box, by):
    enter(tab, box, "7", by)
    for text in REFUSED:
        enter(tab, box, text, by)
        assert_in_use(tab, box, 7)
        box.blur()
        assert box.input_value() == "7"
        assert f"“{text}”, so 7 stays" in tab.get_by_role("alert").first.inner_text()


def test_it_objects_at_once_but_not_to_half_a_number(tab, box):
    refusal = tab.locator(".refusal").first
    box.select_text()
    for sign in "-1e-1/2":
        box.press(sign)
        expect(refusal).to_be_hidden()
    assert_in_use(tab, box, -0.05)
    box.press("x")
    expect(refusal).to_be_in_viewport(ratio=1)
    expect(box).to_have_attribute("aria-invalid", "true")
    box.press("Escape")
    expect(refusal).to_be_hidden()
    expect(box).to_have_value("2")


def test_the_refusal_speaks_chinese(tab, show):
    show(plot.explore(*six_nodes()), "zh")
    tab.get_by_label("2 的特征").first.fill("abc")
    expect(tab.get_by_role("alert").first).to_contain_text("无法识别“abc”，仍保留 2。")


def test_the_arrows_step_a_feature_exactly(tab, box):
    for start, up in [
        ("2", "3"),
        ("0.1", "1.1"),
        ("−2/3", "1/3"),
        ("0.0007", "1.0007"),
    ]:
        box.fill(start)
        box.press("ArrowUp")
        expect(box).to_have_value(up)
        box.press("ArrowDown")
        expect(box).to_have_value(start)
    box.press("ArrowDown")
    assert_in_use(tab, box, -0.9993)


def test_the_arrows_move_within_the_matrix_and_tab_leaves_it(tab, box):
    def edge(sender, receiver):
        return tab.get_by_title(f"edge from {sender} to {receiver}").first

    edge(3, 2).tap()
    for key, reached in [
        ("ArrowLeft", edge(1, 2)),  # over the diagonal
        ("ArrowUp", edge(1, 0)),
        ("ArrowUp", edge(1, 0)),
        ("ArrowLeft", edge(1, 0)),
        ("ArrowDown", edge(1, 2)),
        ("ArrowRight", edge(3, 2)),
        ("ArrowRight", edge(4, 2)),
        ("Tab", box),
        ("Home", box),
        ("ArrowLeft", edge(5, 2)),
        ("Space", edge(5, 2)),
        ("ArrowRight", box),
    ]:
        tab.keyboard.press(key)
        expect(reached).to_be_focused()
    expect(edge(2, 5)).to_have_text("1")


def test_the_arrows_move_among_steps_and_nodes(tab, box):
    tab.get_by_role("button", name="1. sum").press("ArrowRight")
    expect(tab.locator(".buttons [aria-pressed=true]")).to_have_text("2. self-loops")
    tab.get_by_role("button", name="node 3").first.tap()
    for key, node in [("ArrowRight", 4), ("ArrowDown", 5), ("ArrowRight", 0)]:
        tab.keyboard.press(key)
        expect(tab.locator(".focus th").first).to_have_text(str(node))
    tab.keyboard.press("Tab")
    expect(tab.locator("td button").first).to_be_focused()


def test_in_colour_refinement_the_arrows_change_no_edge(tab, show):
    show(plot.explore_refinement(six_nodes()[0], six_nodes()[0]))
    tab.get_by_role("button", name="node 0").first.tap()
    edges = tab.locator(".edge")
    tab.keyboard.press("ArrowLeft")
    expect(edges).to_have_count(14)
    tab.keyboard.press("Enter")
    expect(edges).to_have_count(15)


@pytest.mark.parametrize("step", ["sum", "self-loops"])
def test_only_what_can_be_pressed_looks_it(tab, show, step):
    show(plot.explore(*six_nodes(), step))
    entries = tab.locator("table").first.locator(".entry")
    looks = entries.evaluate_all(
        """all => all.map((entry) => {
            const {cursor, borderTopWidth} = getComputedStyle(entry);
            const rimmed = borderTopWidth !== "0px";
            return [entry.matches("button"), cursor === "pointer", rimmed];
        })"""
    )
    assert looks == [[i != j] * 3 for i in range(6) for j in range(6)]


def test_a_lone_node_has_nothing_to_move_to(tab, show):
    show(plot.explore(Graph.from_edges([], nodes=["a"]), [1], "self-loops"))
    box = tab.get_by_label("feature of a").first
    for key in "Home", "ArrowLeft", "ArrowUp":
        box.press(key)
    assert_in_use(tab, box, 2)


def test_both_drawings_of_the_layers_respond(tab, show):
    show(plot.explore_layers(karate_club().graph, range(34)))
    for drawing, node in zip(tab.locator("svg").all(), ["5", "26"], strict=True):
        drawing.get_by_role("button", name=f"node {node}", exact=True).tap()
        expect(tab.locator(".picked")).to_have_text([node, node])
        expect(tab.get_by_role("combobox")).to_have_value(node)
