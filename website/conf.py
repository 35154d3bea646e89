"""Sphinx's settings. The pages load nothing from the network: maths becomes MathML as the site is built."""

from typing import Any

from docutils import nodes
from latex2mathml.converter import convert

project = html_title = "irislab"
extensions = ["myst_nb", "sphinx_design", "sphinx.ext.autodoc"]
default_role = "code"
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
html_theme = "pydata_sphinx_theme"
html_math_renderer = "mathml"
html_show_copyright = html_show_sourcelink = False
html_static_path = ["static"]
html_css_files = ["site.css"]
html_sidebars: dict[str, list[str]] = {"index": [], "gallery": []}
html_theme_options: dict[str, list[str]] = {"secondary_sidebar_items": []}


def _math(writer: Any, node: nodes.Element) -> None:
    writer.body.append(convert(node.astext(), display="block" if isinstance(node, nodes.math_block) else "inline"))
    raise nodes.SkipNode


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_math, None), (_math, None))
