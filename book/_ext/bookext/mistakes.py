"""A link on each page for reporting a mistake in it."""

import html
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from sphinx.application import Sphinx

from bookext import binder
from bookext.contents import translated

_FORMS = {
    "github.com": ("issues/new", "title", "body"),
    "gitlab.com": ("-/issues/new", "issue[title]", "issue[description]"),
}


def report_url(address: str, title: str, source: str, edition: str) -> str:
    """A new issue about the page, or the repository where its form is unknown."""
    if not (form := _FORMS.get(urlsplit(address).netloc)):
        return address
    path, title_field, body_field = form
    prompts = ("Page: {}", "What it says:", "What it should say:")
    body = "".join(f"{translated(prompt, edition)}\n\n" for prompt in prompts)
    fields = {
        title_field: translated("Mistake in “{}”", edition).format(title),
        body_field: body.format(f"`{source}`"),
    }
    return f"{address}/{path}?{urlencode(fields, quote_via=quote)}"


def add_links(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """An icon in the header, which stays in sight, and words at the foot."""
    if not (address := binder.on_the_web(app.config)):
        return
    edition = Path(app.config.root_doc).parent.name
    title = app.env.titles[page].astext() if page in app.env.titles else page
    source = page + context.get("page_source_suffix", ".html")
    url = html.escape(report_url(address, title, source, edition))
    words = translated("Report a mistake on this page", edition)
    button = {
        "type": "link",
        "url": url,
        "tooltip": words,
        "icon": "fas fa-flag",
        "label": "report-button",
    }
    context["header_buttons"].append(button)
    context["theme_extra_footer"] = (
        f'<p><a href="{url}" target="_blank">{words}</a></p>'
    )
