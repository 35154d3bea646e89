"""Near-infrared eyes rendered from a physical model. docs/synthetic-data.md says what is and is not modelled."""

from typing import TYPE_CHECKING, Any

from irislab.synthetic.capture import EFFECTS, PATTERNS, PRINTOUTS, VERSION, Capture
from irislab.synthetic.sensors import SENSORS

if TYPE_CHECKING:
    from irislab.synthetic.renderer import Frame

__all__ = ["EFFECTS", "PATTERNS", "PRINTOUTS", "SENSORS", "VERSION", "Capture", "render"]


def render(subject: int, gaze_deg: float, shot: int = 0, **options: Any) -> "Frame":
    """One frame, with its exact outlines and mask. `options` are the other fields of `Capture`."""
    from irislab.synthetic.renderer import render_capture  # numba is slow to import, and real images never need it

    return render_capture(Capture(subject, gaze_deg, shot, **options))
