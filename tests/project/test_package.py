"""The wheel: what it holds, what it requires, and that it works on its own."""

import json
import re
import tomllib
from email import message_from_bytes
from pathlib import Path
from zipfile import ZipFile

import pytest
from processes import python, run_code

import gnnbook

ROOT = Path(__file__).parents[2]
INFO = f"gnnbook-{gnnbook.__version__}.dist-info"
PIP = ("-m", "pip", "--disable-pip-version-check", "--no-cache-dir")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    python(*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT)
    [path] = folder.glob("*.whl")
    return path


def names_in(requirements):
    return {re.match(r"[\w.-]+", requirement)[0] for requirement in requirements}


def test_the_wheel_holds_the_package_and_nothing_else(wheel):
    with ZipFile(wheel) as archive:
        names = set(archive.namelist())
        licence = archive.read(f"{INFO}/licenses/LICENSE")
    sources = {p.relative_to(ROOT).as_posix() for p in ROOT.glob("gnnbook/**/*.py")}
    shipped = {name for name in names if not name.startswith(f"{INFO}/")}
    sources |= {p.relative_to(ROOT).as_posix() for p in ROOT.glob("gnnbook/plot/web/*")}
    others = ("py.typed", "datasets/sources.tsv", "teaching/cases.json")
    assert shipped == sources | {f"gnnbook/{name}" for name in others}
    assert b"MIT License" in licence


def test_the_wheel_requires_no_book_or_test_tool(wheel):
    with ZipFile(wheel) as archive:
        metadata = message_from_bytes(archive.read(f"{INFO}/METADATA"))
    required = names_in(
        r for r in metadata.get_all("Requires-Dist") if "extra" not in r
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    assert "torch" in required
    assert not required & names_in(extras["book"] + extras["dev"])
    assert not any(re.search("jupyter|sphinx|geometric", name) for name in required)


def test_the_installed_wheel_works_elsewhere_without_a_warning(wheel, tmp_path):
    target = tmp_path / "site"
    python(*PIP, "install", "--no-deps", "--no-index", "--target", target, wheel)
    code = """
        import json, sys
        import gnnbook

        def loaded():
            return sorted({name.partition(".")[0] for name in sys.modules})

        on_import = loaded()
        club = gnnbook.karate_club()
        for x in (club.x, None):
            data = gnnbook.NodeData(club.graph, x, club.y)
            for build in (gnnbook.GCN, gnnbook.GAT):
                run = gnnbook.train(build(34, 4, 4), data, epochs=2)
        gnnbook.plot.graph(club.graph, classes=run.predictions).figure.savefig("a.png")
        print(json.dumps([gnnbook.__file__, on_import, loaded()]))
    """
    result = run_code(code, cwd=tmp_path, PYTHONPATH=target, MPLBACKEND="Agg")
    file, on_import, after_use = json.loads(result.stdout)
    assert Path(file).is_relative_to(target)
    assert not {"matplotlib", "pandas", "sklearn"} & set(on_import)
    assert not {"sphinx", "jupyter_book", "IPython", "torch_geometric"} & set(after_use)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert result.stderr == ""


@pytest.mark.parametrize("module", [gnnbook, gnnbook.plot])
def test_public_names_exist_and_are_documented(module):
    public = [getattr(module, name) for name in module.__all__]
    assert all(function.__doc__ for function in public if callable(function))
    assert not hasattr(module, "no_such_name")
