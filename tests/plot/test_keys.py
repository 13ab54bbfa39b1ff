"""Every mark has a key that looks like it, in the figure and in its still picture."""

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot as plt
from playwright.sync_api import expect

from gnnbook import Graph, karate_club, plot, six_nodes

CLUB = karate_club()
PATH, STAR = map(Graph.from_networkx, (nx.path_graph(4), nx.star_graph(3)))
FRAMES = np.random.default_rng(0).normal(size=(2, 6, 2))
FIGURES = {
    "aggregation": lambda: plot.explore(*six_nodes(), focus=2),
    "layers": lambda: plot.explore_layers(CLUB.graph, np.linspace(-3, 2, 34), layers=2),
    "training": lambda: plot.explore_training(
        FRAMES, [0, 0, 1, 9, -1, -1], six_nodes()[0], marked=[2]
    ),
    "filter": lambda: plot.explore_filter(CLUB.graph, np.linspace(-3, 2, 34)),
    "refinement": lambda: plot.explore_refinement(PATH, STAR),
    "board": lambda: plot.explore_board(
        {1: [[0.9, 0.6, 0.7], [0.2, 0.1, 0.5]]}, [[1, 0, 0], [1, 0, 1]], np.ones((2, 3))
    ),
}
FILL, LINE = ("fill", "background-color"), ("stroke", "background-color")
# A mark, its words in the key, and the styles in which it and the sample must agree.
MARKS = {
    "aggregation": [
        (".receiver circle", "receiver", *FILL),
        (".sender circle", "sender", *FILL),
        (".weights text", "edge weight", "fill", "color"),
        (".focus", "receiver's row", "outline-color", "border-color"),
        ("td button", "removes an edge", "box-shadow", "box-shadow"),
    ],
    "layers": [
        (".receiver circle", "picked node", *FILL),
        (".sender circle", "in view", *FILL),
        (".node:not(.sender, .receiver) circle", "out of view", *FILL),
    ],
    "training": [
        (".node circle", "class 0, 9", *FILL),
        (".picked circle", "class 1", *FILL),
        (".node:has(+ .weights) circle", "no label", *FILL),
        (".picked circle", "trained on", "stroke-width", "border-width"),
    ],
    "filter": [
        (".response", "response", "stroke", "border-top-color"),
        (".spectrum .edge", "before", *LINE),
    ],
    "refinement": [
        (".node circle", "its letter", *FILL),
        (".unequal", "more or fewer", "border", "border"),
    ],
    "board": [
        (".field", "receptive field", "border-color", "border-color"),
        (".field", "beyond the picture", "border-bottom-style", "border-top-style"),
        (".board [aria-pressed=true]", "picked cell", "box-shadow", "box-shadow"),
    ],
}
STILL = {
    "aggregation": ["i", "j → i", " x"],
    "layers": ["distance 0", "distance ≤ 2", "distance > 2"],
    "training": ["y = ?", "y = 0, 9", "y = 1", "train"],
    "refinement": ["A: 2 ≠ 3", "B: 2 ≠ 0", "A: 3 ≠ 2", "C: 1 ≠ 0"],
    "board": ["mine", "clue", "P > 0.5: 1 / 3", "P > 0.5: 2"],
}


def style(locator, name, part=None):
    return locator.first.evaluate(
        "(element, [name, part]) => getComputedStyle(element, part)[name]", [name, part]
    )


def samples(tab, words):
    return tab.locator(".key .finding", has_text=words).locator(".mark")


@pytest.mark.parametrize("kind", MARKS)
def test_each_sample_looks_like_its_mark(tab, show, kind):
    show(FIGURES[kind]())
    if kind == "refinement":
        tab.get_by_role("slider").fill("1")
    for mark, words, drawn, sampled in MARKS[kind]:
        sample = samples(tab, words)
        expect(sample.first).to_be_visible()
        assert style(tab.locator(mark), drawn) == style(sample, sampled), words


@pytest.mark.parametrize("kind", ["layers", "filter"])
def test_the_scale_gives_the_value_of_purple_and_green(tab, show, kind):
    show(FIGURES[kind]())
    tab.get_by_role("slider").first.press("Home")
    expect(tab.locator(".key", has_text="value:")).to_have_text("value: −303")
    lowest = tab.locator(".panel").nth(int(kind == "layers")).locator("circle")
    scale = style(samples(tab, "value:"), "background-image")
    assert scale.startswith(f"linear-gradient(90deg, {style(lowest, 'fill')}")


def test_the_key_says_what_the_boards_counters_count(tab, show):
    show(FIGURES["board"]())
    counts = tab.locator(".score output").all_text_contents()
    for words, count in zip(["found:", "false alarm:"], counts, strict=True):
        alike = [
            all(
                style(cell, "content", part)
                == style(samples(tab, words), "content", part)
                for part in ("::before", "::after")
            )
            for cell in tab.locator(".board button").all()
        ]
        assert sum(alike) == int(count) > 0


@pytest.mark.parametrize(
    ("language", "wanted"),
    [
        ("en", "training loss: 0.5|validation accuracy: 83.3%|test AUC: 1|my own: 2"),
        ("zh", "训练损失：0.5|验证准确率：83.3%|测试AUC：1|my own：2"),
    ],
)
def test_a_history_is_read_out_in_words(tab, show, language, wanted):
    history = {"train_loss": 0.5, "val_accuracy": 5 / 6, "test_auc": 1, "my_own": 2}
    history = {name: [value, 1] for name, value in history.items()}
    graph = six_nodes()[0]
    show(plot.explore_training(FRAMES, [0] * 6, graph, history=history), language)
    expect(tab.locator(".equation .finding")).to_have_text(wanted.split("|"))
    tab.get_by_role("slider").press("End")
    expect(tab.locator("output").nth(1)).to_have_text("100%")


@pytest.mark.parametrize("kind", STILL)
def test_the_still_picture_has_a_key_within_its_edges(monkeypatch, kind):
    with monkeypatch.context() as patch:
        patch.setattr(plt, "close", lambda _: None)
        FIGURES[kind]()
    figure = plt.gcf()
    figure.canvas.draw()
    keys = [ax.get_legend() for ax in figure.axes if ax.get_legend()]
    assert [text.get_text() for key in keys for text in key.texts] == STILL[kind]
    for key in keys:
        assert all(figure.bbox.contains(*p) for p in key.get_window_extent().corners())
