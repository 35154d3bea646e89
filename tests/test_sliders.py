import os

import nbformat
from conftest import TINY
from jupyter_client.manager import run_kernel

from irislab import course

MOVE = """
import ipywidgets
from unittest.mock import patch

(slider,) = [w for w in ipywidgets.widgets.widget._instances.values() if isinstance(w, ipywidgets.SelectionSlider)]
with patch.object(lesson, "figure") as shown:
    slider.index = len(slider.options) - 1
assert "BPCER 0.0%" in shown.call_args.args[1].axes[0].get_title()
"""


def test_a_live_notebook_gets_a_widget_that_redraws(tmp_path):
    cells = [c.source for c in nbformat.read(course.select(["02"])[0].path, 4).cells if c.cell_type == "code"]
    with run_kernel(cwd=tmp_path, env=os.environ | {"IRISLAB_PROFILE": str(TINY)}) as client:
        for code in [*cells, MOVE]:  # JupyterLab, unlike papermill, allows input
            reply = client.execute_interactive(code, allow_stdin=True, timeout=300, output_hook=lambda _: None)
            assert reply["content"]["status"] == "ok", reply["content"]
