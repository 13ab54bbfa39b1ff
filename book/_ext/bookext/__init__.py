"""Sphinx glue that turns plain notebooks into the book's pages."""

from sphinx.application import Sphinx

from bookext import (
    api,
    assets,
    binder,
    cells,
    downloads,
    editions,
    interface,
    lines,
    mistakes,
    outputs,
    script,
    search,
    solutions,
    whole_book,
)

_AFTER_THE_THEME = 900


def setup(app: Sphinx) -> dict[str, bool]:
    api.setup(app)
    app.config.mathjax_path = assets.MATHJAX_PATH
    app.add_css_file("figures.css")
    app.add_js_file("figures.js")
    app.add_css_file("blocks.css")
    app.add_js_file("blocks.js")
    app.add_js_file("drawers.js")
    app.add_js_file("printing.js")
    search.setup(app)
    app.add_config_value("repository_address", None, "env")
    app.connect("config-inited", binder.find_repository)
    app.connect("doctree-read", binder.drop_promises)
    app.connect("source-read", solutions.unwrap)
    app.connect("doctree-read", cells.mark_captions)
    app.connect("doctree-read", cells.fold_solutions)
    app.connect("doctree-read", cells.describe_explorables)
    app.connect("doctree-read", lines.hold_punctuation)
    app.connect("doctree-read", lines.mark_breakable)
    app.connect("html-page-context", binder.add_button, _AFTER_THE_THEME)
    app.connect("html-page-context", editions.add_switch, _AFTER_THE_THEME)
    app.connect("html-page-context", mistakes.add_links, _AFTER_THE_THEME)
    app.connect("html-page-context", outputs.mark_lines)
    app.connect("html-page-context", assets.drop_thebe, _AFTER_THE_THEME)
    app.connect("build-finished", assets.copy_mathjax)
    app.connect("build-finished", script.write_beside_page)
    app.connect("build-finished", interface.translate)
    downloads.setup(app, _AFTER_THE_THEME)
    whole_book.setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
