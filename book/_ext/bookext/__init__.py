"""Sphinx glue that turns plain notebooks into the book's pages."""

from sphinx.application import Sphinx

from bookext import assets, binder, cells, editions, lines, search

_AFTER_THE_THEME = 900


def setup(app: Sphinx) -> dict[str, bool]:
    app.config.mathjax_path = assets.MATHJAX_PATH
    app.add_search_language(search.ChineseSearch)
    app.add_config_value("binder_repository", None, "html")
    app.connect("config-inited", binder.find_repository)
    app.connect("doctree-read", cells.mark_captions)
    app.connect("doctree-read", cells.fold_solutions)
    app.connect("doctree-read", cells.describe_explorables)
    app.connect("doctree-read", lines.hold_punctuation)
    app.connect("doctree-read", lines.mark_breakable)
    app.connect("html-page-context", binder.add_button, _AFTER_THE_THEME)
    app.connect("html-page-context", editions.add_switch, _AFTER_THE_THEME)
    app.connect("html-page-context", assets.drop_thebe, _AFTER_THE_THEME)
    app.connect("build-finished", assets.copy_mathjax)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
