"""Measure the explorable drawings in Chromium: they must agree with the matrix."""

import itertools
import json
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from playwright.sync_api import expect
from reference import CASES
from scipy.spatial.distance import cdist

from gnnbook import Graph, karate_club, plot, six_nodes

MEASURE = """svg => {
    const all = (selector, read) => [...svg.querySelectorAll(selector)].map(read);
    const place = (element, x, y) => {
        const shift = element.closest(".node")?.transform.baseVal[0].matrix;
        return [x + (shift?.e ?? 0), y + (shift?.f ?? 0)];
    };
    const box = (text) => {
        const {x, y, width, height} = text.getBBox();
        const middle = y + height / 2;  // the letters, without the line's spacing
        return [...place(text, x, middle - 6), ...place(text, x + width, middle + 6)];
    };
    // The browser is slow to find points on a path of many corners.
    const corners = (path) => path.getAttribute("d").match(/-?[\\d.]+(e-\\d+)?/g);
    const trace = (steps) => (path) => {
        const numbers = corners(path), last = numbers.length / 2 - 1;
        const length = last > 9 ? 0 : path.getTotalLength();
        return Array.from({length: steps + 1}, (_, step) => {
            const n = 2 * Math.round(last * step / steps);
            if (!length) return numbers.slice(n, n + 2).map(Number);
            const {x, y} = path.getPointAtLength(length * step / steps);
            return [x, y];
        });
    };
    const {width, height} = svg.viewBox.baseVal;
    return JSON.stringify({
        size: [width, height],
        radius: svg.querySelector("circle").r.baseVal.value,
        centres: all(".node", (node) => place(node, 0, 0)),
        edges: all(".edge", trace(40)),
        heard: all(".edge", (edge) => edge.matches(".heard")),
        tips: all(".tip", trace(3)),
        weights: all(".weights text", box),
        written: all(".weights text", (text) => text.textContent),
        tags: all(".tag", box),
        names: all(".node text:not(.tag)", box),
    });
}"""
MATRIX = """table => [...table.rows].slice(1).map((row) =>
    [...row.querySelectorAll(".entry")].map((cell) =>
        cell.matches(".absent") ? "" : cell.textContent))"""
JOIN_ALL = """table => {
    for (const cell of table.querySelectorAll("button")) {
        if (cell.getAttribute("aria-pressed") === "false") cell.click();
    }
}"""


def measure(svg):
    found = json.loads(svg.evaluate(MEASURE))
    return SimpleNamespace(**{name: np.array(value) for name, value in found.items()})


def gaps(box, points):
    return np.linalg.norm(points - points.clip(box[:2], box[2:]), axis=-1)


def ends_of_edges(drawn):
    """The nodes that each edge touches, which must be the nodes at its ends."""
    ends = []
    for edge in drawn.edges:
        distances = cdist(edge, drawn.centres)
        ends.append(tuple(sorted(distances[[0, -1]].argmin(axis=1))))
        touched = np.flatnonzero(distances.min(axis=0) < drawn.radius + 1.5)
        assert set(touched) <= set(ends[-1])
        assert distances[[0, -1]].min(axis=1).max() < drawn.radius + 13  # an arrowhead
        assert (edge >= 0).all() and (edge <= drawn.size).all()
    return ends


def assert_truthful(tab, directed=False):
    drawn = measure(tab.locator("svg").first)
    matrix = np.array(tab.locator("table").first.evaluate(MATRIX))
    focus = int(tab.locator(".focus").first.evaluate("row => row.rowIndex")) - 1
    joined, ends = matrix != "", ends_of_edges(drawn)
    assert sorted(ends) == [
        tuple(pair) for pair in np.argwhere(np.triu(joined | joined.T))
    ]

    arrows = set()
    for tip in drawn.tips:
        receiver = cdist(tip[:1], drawn.centres).argmin()
        shaft = cdist([tip[1:3].mean(axis=0)], drawn.edges[:, [0, -1]].reshape(-1, 2))
        arrows.add((receiver, sum(ends[shaft.argmin() // 2]) - receiver))
    assert arrows == {
        (i, j) for i, j in np.argwhere(joined) if i != j and (directed or i == focus)
    }

    # A reader gives each number to the nearest blue edge, or to the nearest node.
    senders = [sum(pair) - focus for pair in itertools.compress(ends, drawn.heard)]
    assert sorted(senders) == list(np.flatnonzero(joined[focus]))
    middle_lines = drawn.weights.reshape(-1, 4) + np.array([6, 6, -6, -6])
    read = {
        senders[gaps(line, drawn.edges[drawn.heard]).min(axis=1).argmin()]: text
        for line, text in zip(middle_lines, drawn.written, strict=True)
    }
    assert read == {j: matrix[focus, j] for j in senders}
    for boxes in drawn.tags, drawn.names:
        nearest = [gaps(box, drawn.centres).argmin() for box in boxes]
        assert nearest == list(range(len(matrix)))

    outside = [box for box in drawn.names if gaps(box, drawn.centres).min() > 0]
    labels = [*drawn.weights, *drawn.tags, *outside]
    for box in labels:
        assert gaps(box, drawn.centres).min() > drawn.radius
        assert (box >= 0).all() and (box[2:] <= drawn.size).all()
    for one, other in itertools.combinations(labels, 2):
        assert (one[:2] > other[2:]).any() or (other[:2] > one[2:]).any()
    return drawn


def assert_truthful_for_receivers(tab, directed=False, every=1):
    for node in tab.locator("svg").first.locator(".node").all()[::every]:
        node.dispatch_event("click")
        drawn = assert_truthful(tab, directed)
    return drawn


def test_the_six_nodes_keep_their_places_with_any_edges(tab, show):
    show(plot.explore(*six_nodes(), "symmetric"))
    before = assert_truthful(tab)
    tab.locator("table").first.evaluate(JOIN_ALL)
    after = assert_truthful_for_receivers(tab)
    np.testing.assert_array_equal(after.centres, before.centres)
    columns_and_rows = [(0, 1), (2, 0), (1, 1), (2, 1), (2, 2), (3, 1)]
    steps = (after.centres - after.centres.min(axis=0)) / [88, 106]
    np.testing.assert_allclose(steps, columns_and_rows, atol=0.02)
    for one, other in itertools.combinations(after.edges, 2):
        assert (cdist(one, other).min(axis=1) < 4).mean() < 0.3  # none hides another


def test_a_click_draws_no_frame_over_the_arrowheads(tab, show):
    show(plot.explore(*six_nodes()))
    node = tab.get_by_role("button", name="node 3").first
    node.locator("text").first.click()
    expect(node).to_have_css("outline-style", "none")


def test_graphs_that_a_reader_clicks_together(tab, show):
    random = np.random.default_rng(0)
    show(plot.explore(six_nodes()[0], [-1000, 0.001, 12345.6, -2.5, 9, 1e9]))
    controls = tab.locator(".head").first.locator("td button, .node")
    for step in tab.locator(".buttons button").all():
        step.dispatch_event("click")
        picks = random.integers(controls.count(), size=9).tolist()
        controls.evaluate_all(
            "(all, picks) => picks.map(n => all[n].dispatchEvent(new Event('click')))",
            picks,
        )
        assert_truthful(tab)


NAMES = ["Ada", "Bartholomew the Great", "张三丰", "1000", "Eve", "Frederica", "Gus"]
OWN = {
    "a row of ten": Graph.from_networkx(nx.path_graph(10)),
    "long names": Graph.from_networkx(nx.star_graph(NAMES)),
    "loops": CASES["loops"].graph(),
    "directed": CASES["directed"].graph(),
}


@pytest.mark.parametrize("name", OWN)
def test_a_users_own_graph(tab, show, name):
    graph = OWN[name]
    show(plot.explore(graph, np.linspace(-20, 9, graph.num_nodes), "mean"))
    assert_truthful(tab, name == "directed")
    tab.locator("table").first.evaluate(JOIN_ALL)
    assert_truthful_for_receivers(tab, name == "directed", every=3)


def test_no_edge_of_the_karate_club_touches_a_third_member(tab, show):
    graph = karate_club().graph
    show(plot.explore_layers(graph, np.arange(34)))
    ends = ends_of_edges(measure(tab.locator("svg[role=group]").first))
    assert sorted(ends) == sorted(map(tuple, map(sorted, graph.to_networkx().edges)))


def test_colour_refinement_has_room_for_every_edge(tab, show):
    complete = nx.complete_graph(8)
    show(plot.explore_refinement(six_nodes()[0], Graph.from_networkx(complete)))
    ends = ends_of_edges(measure(tab.locator("svg").last))
    assert sorted(ends) == sorted(complete.edges)
