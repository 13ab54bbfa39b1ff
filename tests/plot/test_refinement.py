"""Drive the colour refinement figure in Chromium, and compare it with networkx."""

import itertools
import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot as plt
from playwright.sync_api import expect

from gnnbook import Graph, add_self_loops, plot, six_nodes

HEXAGON = nx.cycle_graph(6)
TRIANGLES = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
PAIRS = {
    "regular": (HEXAGON, TRIANGLES),
    "late": (nx.path_graph(8), nx.disjoint_union(nx.path_graph(5), nx.cycle_graph(3))),
    "isomorphic": (nx.path_graph(8), nx.relabel_nodes(nx.path_graph(8), {0: 7, 7: 0})),
    "sizes differ": (nx.cycle_graph(3), nx.cycle_graph(4)),
    "one node": (nx.empty_graph(1), nx.empty_graph(1)),
    "16 colours": (nx.gnm_random_graph(8, 12, 3), nx.gnm_random_graph(8, 14, 4)),
}


def explore(*graphs):
    return plot.explore_refinement(*map(Graph.from_networkx, graphs))


def hashes(g, rounds):
    """Each node's colour, by round."""
    nx.set_node_attributes(g := g.copy(), "A", "start")
    by_node = nx.weisfeiler_lehman_subgraph_hashes(
        g, node_attr="start", iterations=rounds, include_initial_labels=True
    )
    return list(zip(*(by_node[node] for node in g), strict=True))


def sides(tab):
    return tab.locator(".sides > div").all()


def letters(side):
    return side.locator(".node text:not(.tag)").all_text_contents()


def assert_every_round(tab, graphs):
    most = max(map(len, graphs))
    apart, classes = None, 0
    for t, wanted in enumerate(zip(*(hashes(g, most) for g in graphs), strict=True)):
        tab.get_by_role("slider").fill(str(t))
        shown = [letters(side) for side in sides(tab)]
        fills = tab.locator(".node circle:not(.reach)").evaluate_all(
            "all => all.map(circle => circle.style.fill)"
        )
        # Across both graphs, letters, fills and hashes make the same partition.
        columns = [shown[0] + shown[1], fills, wanted[0] + wanted[1]]
        joint = len(set(zip(*columns, strict=True)))
        assert [len(set(column)) for column in columns] == [joint] * 3
        counts = [Counter(own) for own in shown]
        for side, own, other in zip(sides(tab), counts, counts[::-1], strict=True):
            texts = {letter: f"{own[letter]} × {letter}" for letter in sorted(own)}
            assert side.locator(".count").all_text_contents() == list(texts.values())
            assert side.locator(".unequal").all_text_contents() == [
                text for letter, text in texts.items() if own[letter] != other[letter]
            ]
        if apart is None and Counter(wanted[0]) != Counter(wanted[1]):
            apart = t
        verdict = "Never" if joint == classes else "Not told apart yet"
        verdict = verdict if apart is None else f"Told apart at round {apart}."
        assert tab.locator(".verdict").text_content().startswith(verdict)
        classes = joint
    assert "yet" not in verdict  # the slider goes far enough
    return apart


@pytest.mark.parametrize("name", PAIRS)
def test_every_round_agrees_with_networkx(tab, show, name):
    show(explore(*PAIRS[name]))
    apart = assert_every_round(tab, PAIRS[name])
    if name == "16 colours":
        assert len({letter for side in sides(tab) for letter in letters(side)}) == 16
    still = tab.locator("img").get_attribute("alt")
    assert ("never" if apart is None else f"after {apart} round") in still


@pytest.mark.parametrize("by", ["touch", "keyboard"])
def test_toggling_edges_and_resetting(tab, show, by):
    def press(control):
        control.tap() if by == "touch" else control.press("Enter")

    show(explore(HEXAGON, TRIANGLES))
    # A pick is dropped by one in the other graph, or by the same node again.
    for side, node in (1, 4), (0, 0), (0, 1), (1, 2), (1, 2), (1, 5), (1, 0):
        press(sides(tab)[side].get_by_role("button", name=f"node {node}"))
    first, second = HEXAGON.copy(), TRIANGLES.copy()
    first.remove_edge(0, 1)
    second.add_edge(5, 0)
    assert [side.locator(".edge").count() for side in sides(tab)] == [5, 7]
    assert assert_every_round(tab, (first, second)) == 1
    press(tab.get_by_role("button", name="reset"))
    expect(tab.get_by_role("slider")).to_have_value("0")
    assert assert_every_round(tab, (HEXAGON, TRIANGLES)) is None


def test_each_edge_joins_its_ends_and_touches_no_third_node(tab, show):
    graphs = nx.complete_graph(8), nx.complete_graph(7)
    show(explore(*graphs))
    for side, g in zip(sides(tab), graphs, strict=True):
        boxes = [c.bounding_box() for c in side.locator("circle:not(.reach)").all()]
        radius = boxes[0]["width"] / 2
        centres = np.array([(box["x"], box["y"]) for box in boxes]) + radius
        paths = side.locator(".edge").evaluate_all(
            """all => all.map(path => Array.from({length: 101}, (_, step) => {
                const point = path.getPointAtLength(path.getTotalLength() * step / 100);
                const {x, y} = point.matrixTransform(path.getScreenCTM());
                return [x, y];
            }))"""
        )
        gaps = np.linalg.norm(np.array(paths)[:, :, None] - centres, axis=-1).min(1)
        touched = [tuple(np.flatnonzero(gap < radius + 2)) for gap in gaps]
        assert touched == list(itertools.combinations(g, 2))


def test_the_still_picture_has_the_scripts_letters(tab, show, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(plt, "close", lambda _: None)
        show(explore(*PAIRS["late"]))
    rounds = re.search(r"after (\d) round", tab.locator("img").get_attribute("alt"))[1]
    tab.get_by_role("slider").fill(rounds)
    for ax, side in zip(plt.gcf().axes, sides(tab), strict=True):
        assert [text.get_text() for text in ax.texts[1::2]] == letters(side)


def test_it_fits_a_phone_and_speaks_chinese_with_any_names(tab, show):
    names = ["<b>", "</script><img src=x>", "$^$", "a long name"]
    g = nx.cycle_graph(names)
    show(explore(g, g), "zh")
    sides(tab)[0].get_by_role("button", name=f"节点 {names[1]}").tap()
    tab.get_by_role("slider", name="轮数").press("End")
    expect(tab.locator(".verdict")).to_contain_text("永远无法区分")
    assert tab.locator("img").count() == 1
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("second", "error", "message"),
    [
        (HEXAGON, TypeError, "Graph.from_networkx"),
        (Graph.from_networkx(nx.path_graph(9)), ValueError, "1 to 8 nodes, but second"),
        (Graph.from_edges([]), ValueError, "1 to 8 nodes"),
        (Graph.from_edges([(0, 1)], directed=True), ValueError, "undirected"),
        (Graph.from_edges([(0, 1)], weights=[2]), ValueError, "nor weights"),
        (add_self_loops(six_nodes()[0]), ValueError, "neither self-loops"),
    ],
)
def test_errors_name_the_cause(second, error, message):
    with pytest.raises(error, match=message):
        plot.explore_refinement(six_nodes()[0], second)
    assert not plt.get_fignums()
