"""Build both editions into one site, and link each page to its twin."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml
from sphinx.application import Sphinx

from bookext import contents
from bookext.contents import CHINESE, ROOT

_BOTH = "GNNBOOK_BOTH_EDITIONS"  # unset in a plain build, which has no twin to link to


def build(output: Path) -> Path:
    """Return the site's folder, which is ``_build/html`` under ``output``."""
    site = output / "_build" / "html"
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        config, toc = Path(folder, "_config.yml"), Path(folder, "_toc.yml")
        config.write_text(yaml.safe_dump(_chinese_config()), "utf-8")
        toc.write_text(yaml.safe_dump(_chinese_toc()), "utf-8")
        options = ("--config", str(config), "--toc", str(toc))
        chinese = pool.submit(_jupyter_book, Path(folder), *options)
        _jupyter_book(output)
        chinese.result()
        shutil.rmtree(site / "zh", ignore_errors=True)
        shutil.move(Path(folder, "_build", "html"), site / "zh")
    return site


def add_switch(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if not os.environ.get(_BOTH) or not page.startswith("book/"):
        return
    chinese = page.startswith("book/zh/")
    twin = contents.in_edition(page, "en" if chinese else "zh")
    switch = {
        "type": "link",
        "url": "../" * contents.built(page).count("/") + contents.built(twin),
        "text": "English" if chinese else "中文",
        "tooltip": "This page in English" if chinese else "本页的中文版",
        "label": "language-switch",
    }
    context["header_buttons"].insert(0, switch)
    app.add_js_file("twin.js")


def _jupyter_book(output: Path, *options: str) -> None:
    program = shutil.which("jupyter-book", path=sysconfig.get_path("scripts"))
    command = [program or "jupyter-book", "build", str(ROOT), *options]
    command += ["--path-output", str(output), "--all", "-W", "--keep-going", "--quiet"]
    environment = os.environ | {_BOTH: "1"}
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)


def _chinese_config() -> dict[str, Any]:
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    sphinx, changes = config["sphinx"], CHINESE["config"]
    sphinx["config"] |= changes["sphinx"]["config"]
    # These would be looked for beside the derived file.
    sphinx["local_extensions"] = {"bookext": str(ROOT / "book" / "_ext")}
    sphinx["config"]["html_static_path"] = [str(ROOT / "book" / "_static")]
    return dict(config | changes | {"sphinx": sphinx})


def _chinese_toc() -> dict[str, Any]:
    [(_, [root]), *parts] = contents.parts("zh").items()
    listed = [
        {"caption": caption, "chapters": [{"file": page} for page in pages]}
        for caption, pages in parts
    ]
    return {"format": contents.TOC["format"], "root": root, "parts": listed}


def main(output: Path = ROOT) -> None:
    try:
        site = build(output)
    except subprocess.CalledProcessError:
        sys.exit("The build failed. Its warnings are above.")
    print(f"Open {site / 'index.html'}\n中文版 {site / 'zh' / 'index.html'}")
