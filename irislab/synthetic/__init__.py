"""Near-infrared eyes rendered from a physical model. docs/synthetic-data.md says what is and is not modelled."""

__lazy_modules__ = ["irislab.synthetic.renderer"]  # numba is slow to import, and real images never need it

from typing import Any

from irislab.synthetic.capture import EFFECTS, PATTERNS, PRINTOUTS, VERSION, Capture
from irislab.synthetic.renderer import Frame, render_capture
from irislab.synthetic.sensors import SENSORS

__all__ = ["EFFECTS", "PATTERNS", "PRINTOUTS", "SENSORS", "VERSION", "Capture", "render"]


def render(subject: int, gaze_deg: float, shot: int = 0, **options: Any) -> Frame:
    """One frame, with its exact outlines and mask. `options` are the other fields of `Capture`."""
    return render_capture(Capture(subject, gaze_deg, shot, **options))
