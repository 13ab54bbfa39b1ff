"""The repository's address, and a button that opens each notebook from it on Binder."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from bookext.contents import translated

SETTING = "GNNBOOK_REPOSITORY"
_PUBLIC_HOSTS = ("github.com", "gitlab.com")
_PROMISE = "<!-- only with Binder -->"


def find_repository(app: Sphinx, config: Config) -> None:
    config.repository_address = repository(Path(app.srcdir))


def repository(root: Path) -> str | None:
    """The repository's public address, from the setting or else the git remote."""
    if given := os.environ.get(SETTING, "").strip():
        if given.startswith(("file://", "git://")):
            return given
        if address := _web_address(given):
            return address
        raise ConfigError(
            f"{SETTING} must be the address of a public git repository, such as "
            "https://github.com/OWNER/NAME. Correct it or unset it."
        )
    address = _web_address(_remote(root))
    # A remote on any other host may be private, and Binder could not clone it.
    return address if address and urlsplit(address).netloc in _PUBLIC_HOSTS else None


def launch_url(address: str, notebook: str) -> str:
    host, name = urlsplit(address).netloc, urlsplit(address).path.lstrip("/")
    if host == "github.com":
        source = f"gh/{name}"
    elif host == "gitlab.com":
        source = f"gl/{quote(name, safe='')}"
    else:
        source = f"git/{quote(address, safe='')}"
    return f"https://mybinder.org/v2/{source}/HEAD?urlpath=lab/tree/{quote(notebook)}"


def add_button(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if context.get("page_source_suffix") != ".ipynb":
        return
    if address := on_the_web(app.config):
        url, tooltip = launch_url(address, f"{page}.ipynb"), "Run this page on Binder"
    else:
        running = f"{page.rpartition('/')[0]}/running"
        url, tooltip = context["pathto"](running), "How to run this page"
    button = {
        "type": "link",
        "url": url,
        "tooltip": translated(tooltip, page.split("/")[1]),
        "icon": "fas fa-rocket",
        "label": "launch-button",
    }
    context["header_buttons"].insert(0, button)


def drop_promises(app: Sphinx, doctree: nodes.document) -> None:
    """Leave out the marked items of a list where no button leads to Binder."""
    for item in list(doctree.findall(nodes.list_item)):
        if _PROMISE in item.astext() and not on_the_web(app.config):
            item.parent.remove(item)


def on_the_web(config: Config) -> str | None:
    address = config.repository_address
    return address if address and address.startswith("http") else None


def _remote(root: Path) -> str:
    command = ["git", "-C", str(root), "config", "remote.origin.url"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:  # git is not installed
        return ""


def _web_address(remote: str) -> str | None:
    """A web address without credentials, from a web or ssh one."""
    parts = urlsplit(re.sub(r"^(\w+@[\w.-]+):/?", r"ssh://\1/", remote))
    name = parts.path.strip("/").removesuffix(".git")
    if parts.scheme not in ("http", "https", "ssh") or not (parts.hostname and name):
        return None
    host = parts.hostname if parts.scheme == "ssh" else parts.netloc.rpartition("@")[2]
    return f"{parts.scheme.replace('ssh', 'https')}://{host.lower()}/{name}"
