"""Build the README, the docs and the executed notebooks into build/site."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from irislab import course

ROOT = Path(__file__).parent.parent
LINKED = ["docs/*.md", "notebooks/*.ipynb", "figures/*/*.png", "figures/claims.csv", "LICENSE"]
LINKED += ["irislab/profiles/*.toml", "data_manifests/template.csv"]
PAPERS = {"fang": "Fang et al. 2021", "karakaya": "Karakaya 2021"}
MODULES = ["metrics", "intervals", "models", "losses", "explain", "iriscode", "synthetic", "runs", "lesson", "grid"]


def toctree(*pages: str, options: str = ":maxdepth: 1") -> str:
    return "\n".join(["\n\n```{toctree}", ":glob:", options, *pages, "```\n"])


def heading(notebook: Path) -> str:
    return nbformat.read(notebook, 4).cells[0].source.splitlines()[0].removeprefix("# ")


def gallery() -> str:
    lines = [
        "# Gallery",
        "",
        "Each table and figure of the papers, remade on synthetic eyes. A card opens its notebook.",
    ]
    homes = {item: notebook.path for notebook in course.notebooks() for item in notebook.items}
    for paper, title in PAPERS.items():
        lines += ["", f"## {title}", "", "````{grid} 1 2 3 4", ":gutter: 2"]
        for kind, word in [("fig", "Figure"), ("table", "Table")]:
            prefix = f"{paper}/{kind}"
            for number in sorted(int(item.removeprefix(prefix)) for item in homes if item.startswith(prefix)):
                home = homes[f"{prefix}{number}"]
                lines += [f"```{{grid-item-card}} {word} {number}", f":link: notebooks/{home.stem}", ":link-type: doc"]
                lines += [f":img-top: figures/{prefix}{number}.png", f":img-alt: {word} {number}"] * (kind == "fig")
                lines += [heading(home), "```"]
        lines.append("````")
    return "\n".join(lines)


def pages() -> dict[str, str]:
    """Those that only the site has."""
    modules = (f"## irislab.{m}\n\n```{{eval-rst}}\n.. automodule:: irislab.{m}\n   :members:\n```" for m in MODULES)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return {
        "index": readme + toctree("gallery", "course", "manual", options=":hidden:"),
        "gallery": gallery(),
        "course": "# Course" + toctree("notebooks/*"),
        "manual": "# Manual" + toctree("docs/*", "docstrings"),
        "docstrings": "\n\n".join(["# Docstrings", *modules]),
    }


if __name__ == "__main__":
    out = ROOT / "build" / "site"
    shutil.rmtree(out, ignore_errors=True)
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        for file in (file for pattern in LINKED for file in ROOT.glob(pattern)):
            (target := source / file.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        for name, text in pages().items():
            (source / f"{name}.md").write_text(text, encoding="utf-8")
        status = build_main(["-qW", "-c", str(ROOT / "website"), "-d", f"{scratch}/doctrees", str(source), str(out)])
    print(f"Open {out / 'index.html'}")
    sys.exit(status)
