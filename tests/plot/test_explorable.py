"""Drive each explorable figure in Chromium, and compare its numbers with gnnbook's."""

import re

import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from reference import CASES

from gnnbook import (
    GATLayer,
    Graph,
    add_self_loops,
    aggregate,
    fourier_basis,
    karate_club,
    laplacian,
    mean_normalize,
    plot,
    six_nodes,
    symmetric_normalize,
)


def assert_shown(locator, expected):
    shown = [float(text.replace("−", "-")) for text in locator.all_text_contents()]
    wanted = torch.as_tensor(expected).detach().flatten().tolist()
    assert shown == pytest.approx(wanted, abs=0.0051)  # two decimals


def attention(graph, x, a_receiver, a_sender):
    layer = GATLayer(1, 1).requires_grad_(False)
    (
        layer.weight.fill_(1),
        layer.att_receiver.fill_(a_receiver),
        layer.att_sender.fill_(a_sender),
    )
    alpha = layer.attention(x, graph)
    return alpha.with_weights(alpha.weights[:, 0])


def assert_head(head, weighted, x, focus):
    a, h = weighted.to_dense(), aggregate(weighted, x)
    assert_shown(head.locator(".entry"), a)
    assert_shown(head.locator(".result"), h)
    assert_shown(head.locator(".tag"), x)
    assert_shown(
        head.locator(".weights text"), weighted.weights[weighted.receivers == focus]
    )
    assert_shown(head.locator(".focus .result"), h[focus])
    assert_shown(head.locator(".equation output"), h[focus])
    # The equation's own terms must add up to its result.
    terms = "+".join(head.locator(".term").all_text_contents()) or "0"
    terms = re.sub(r"√(\(.*?\))", r"\1**0.5", terms).translate(
        str.maketrans("×·−", "**-")
    )
    assert eval(terms) == pytest.approx(
        h[focus].item(), abs=0.005 * x.abs().sum().item()
    )


def assert_every_step(tab, graph, x, focus):
    looped = add_self_loops(graph)
    steps = [graph, looped, mean_normalize(looped), symmetric_normalize(looped)]
    steps += [attention(graph, x, -0.5, 1)] * 2
    for choice, weighted in zip(
        tab.locator(".buttons button").all(), steps, strict=True
    ):
        choice.tap()
        assert_head(tab.locator(".head").first, weighted, x, focus)
        letter = "h′" if weighted is steps[-1] else "h"  # as chapters 8 and 9 write it
        assert tab.locator(".equation i").first.text_content() == letter
        assert tab.locator("th.symbol").nth(2).text_content() == letter


@pytest.mark.parametrize(
    "name", ["no edges", "six nodes", "loops", "directed", "zero weights"]
)
def test_every_step_shows_gnnbooks_numbers(tab, show, name):
    graph = CASES[name].graph()
    x = torch.tensor([[5.0], [-3], [2], [0.5], [9], [1]])[: graph.num_nodes]
    show(plot.explore(graph, x, focus=1))
    assert_every_step(tab, graph, x, 1)


@pytest.mark.parametrize("by", ["touch", "keyboard"])
def test_picking_toggling_and_typing(tab, show, by):
    graph, x = six_nodes()
    show(plot.explore(graph, x))
    head = tab.locator(".head").first
    for control in (
        head.get_by_role("button", name="node 3"),
        head.get_by_title("edge from 0 to 2"),
        head.get_by_title("edge from 3 to 4"),
    ):
        control.tap() if by == "touch" else control.press("Enter")
    head.get_by_label("feature of 4").fill("-7.5")
    x[4] = -7.5
    edges = [(1, 2), (2, 3), (2, 4), (1, 5), (3, 5), (4, 5), (3, 4)]
    assert_every_step(tab, Graph.from_edges(edges, nodes=range(6)), x, 3)


def test_each_head_follows_its_own_sliders(tab, show):
    graph, x = six_nodes()
    x *= 100  # these scores would overflow a careless softmax
    show(plot.explore(graph, x, "multi-head", focus=2))
    first, second = tab.locator(".head").all()
    first.get_by_role("slider").first.press("End")
    second.get_by_role("slider").last.press("ArrowRight")
    heads = [attention(graph, x, 2, 1), attention(graph, x, 0.5, -0.9)]
    for head, weighted in zip((first, second), heads, strict=True):
        assert_head(head, weighted, x, 2)
    h = [aggregate(weighted, x)[2].item() for weighted in heads]
    assert_shown(tab.locator(".combined output"), [*h, sum(h) / 2])


def test_names_are_text(tab, show):
    names = ["<b>", "</script><img src=x>", '"&amp;', "$x^$"]
    graph = Graph.from_edges([names[:2], names[1:3], names[2:]], nodes=names)
    for figure in (
        plot.explore(graph, [1, 2, 3, 4], focus=names[1]),
        plot.explore_layers(graph, [1, 2, 3, 4], focus=names[1]),
    ):
        show(figure)
        shown = tab.locator(".node text:not(.tag)").all_text_contents()[:4]
        for name, text in zip(names, shown, strict=True):
            start, _, end = text.partition("…")
            assert text == name or (name.startswith(start) and name.endswith(end))
            expect(tab.get_by_label(f"node {name}").first).to_be_visible()
        assert tab.locator("img").count() == 1


def test_without_scripts_there_is_a_picture(browser, tmp_path):
    plot.explore(*six_nodes()).save(tmp_path / "figure.html")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((tmp_path / "figure.html").as_uri())
        expect(page.get_by_alt_text("What node 0 receives")).to_be_visible()
        assert page.locator("img").bounding_box()["height"] > 100


@pytest.mark.parametrize("graph", [karate_club().graph, CASES["directed"].graph()])
def test_layers(tab, show, graph):
    h = torch.randn(graph.num_nodes, requires_grad=True)
    x, mean = h, mean_normalize(add_self_loops(graph))
    show(plot.explore_layers(graph, x))
    tab.get_by_role("combobox").select_option("2")
    tab.get_by_role("slider").press("Home")
    for _ in range(4):
        seen = torch.autograd.grad(h[2], x, retain_graph=True)[0] != 0
        assert_shown(
            tab.locator("output"), torch.stack([seen.sum(), h[2], h.min(), h.max()])
        )
        assert_shown(
            tab.locator(":is(.sender, .receiver) text:not(.tag)"), seen.nonzero()
        )
        tab.get_by_role("slider").press("ArrowRight")
        h = aggregate(mean, h)


def test_training(tab, show):
    frames, losses = torch.randn(3, 6, 2), [1.5, 0.75, 0.25]
    show(
        plot.explore_training(
            list(frames), "aabbcc", six_nodes()[0], history={"loss": losses}
        )
    )
    for epoch, (frame, loss) in enumerate(zip(frames, losses, strict=True), start=1):
        assert_shown(tab.locator(".slider > :last-child"), [epoch])
        moves = tab.locator(".node").evaluate_all(
            "all => all.map(n => n.getAttribute('transform'))"
        )
        places = np.array([re.findall(r"[\d.]+", move) for move in moves], dtype=float)
        scaled = (places - 210) / 190 * [1, -1] * frames.abs().max().item()
        np.testing.assert_allclose(scaled, frame, atol=0.005)
        assert_shown(tab.locator("output"), [loss])
        tab.get_by_role("slider").press("ArrowRight")


def test_filter(tab, show):
    graph, x = karate_club().graph, torch.randn(34)
    (frequencies, u), lap = fourier_basis(graph), laplacian(graph)
    show(plot.explore_filter(graph, x))
    tab.get_by_role("button", name="high-pass").tap()
    tab.get_by_role("slider").first.fill("0.35")
    response = np.interp(frequencies, [0, 0.5, 1, 1.5, 2], [0.35, 0, 0, 1, 1])
    h = u @ (torch.tensor(response).float() * (u.T @ x))
    roughness = [signal @ aggregate(lap, signal) for signal in (x, h)]
    assert_shown(tab.locator("output"), [*roughness, h.min(), h.max()])


def test_the_filter_marks_the_preset_that_its_sliders_match(tab, show):
    show(plot.explore_filter(*six_nodes()))
    marked = tab.get_by_role("button", pressed=True)
    expect(marked).to_have_text(["low-pass"])
    tab.get_by_role("button", name="band-pass").tap()
    expect(marked).to_have_text(["band-pass"])
    tab.get_by_role("slider").first.press("ArrowRight")
    expect(marked).to_have_count(0)
    tab.get_by_role("slider").first.press("ArrowLeft")
    expect(marked).to_have_text(["band-pass"])


def test_errors_name_the_cause():
    graph, x = six_nodes()
    with pytest.raises(ValueError, match="needs 1 to 10 nodes"):
        plot.explore(karate_club().graph, torch.ones(34))
    with pytest.raises(ValueError, match="step must be one of"):
        plot.explore(graph, x, "max")
    with pytest.raises(ValueError, match="x has 12 entries"):
        plot.explore(graph, x.repeat(1, 2))
    with pytest.raises(ValueError, match="width 2"):
        plot.explore_training([torch.ones(6, 3)], [0] * 6, graph)
