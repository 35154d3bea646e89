"""A manifest's paths as grey pixels, and as fingerprints of their content."""

__lazy_modules__ = ["irislab.synthetic.renderer"]  # numba is slow to import, and real images never need it

import hashlib
import zlib
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from irislab.datasets.manifest import SYNTHETIC
from irislab.errors import InputError
from irislab.storage import atomic, cache_dir, make_ignored
from irislab.synthetic.capture import VERSION, Capture
from irislab.synthetic.renderer import frame_shape, render_capture

MAX_PIXELS = 64_000_000
FORMATS = ("BMP", "PNG", "JPEG", "TIFF", "PPM")


def load_image(path: str | Path) -> NDArray[np.uint8]:
    """An (H, W) grey image, upright as its EXIF data says. A synthetic frame is rendered once, then cached."""
    if not str(path).startswith(SYNTHETIC):
        return _read(Path(path))
    cached = cache_dir() / "frames" / f"{fingerprint(str(path))}.png"
    try:
        return _read(cached)
    except InputError:  # not rendered yet, or damaged
        image = render_capture(Capture.parse(str(path))).image
        make_ignored(cache_dir())
        save_image(image, cached)
        return image


def image_shape(path: str) -> tuple[int, ...]:
    """The height and width of what `load_image` gives."""
    return frame_shape(Capture.parse(path)) if path.startswith(SYNTHETIC) else load_image(path).shape


def save_image(image: NDArray[np.uint8], path: Path) -> None:
    with atomic(path) as scratch:
        Image.fromarray(image).save(scratch, compress_level=1, compress_type=zlib.Z_RLE)


def fingerprint(path: str) -> str:
    """Changes when the image does, and not when it moves."""
    if path.startswith(SYNTHETIC):
        return _frame_fingerprint(path)
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise InputError(f"Cannot read the image {path}: {error.strerror}.") from error


@lru_cache(maxsize=2**16)
def _frame_fingerprint(path: str) -> str:
    return hashlib.sha256(f"{VERSION} {Capture.parse(path).path}".encode()).hexdigest()[:32]


def _read(path: Path) -> NDArray[np.uint8]:
    try:
        with Image.open(path, formats=FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise ValueError(f"it has more than the limit of {MAX_PIXELS:,} pixels")
            image = ImageOps.exif_transpose(file)
            if image.mode == "F":
                raise ValueError("floating-point pixels have no agreed range; save it with 8 or 16 bits")
            if image.mode.startswith("I"):  # 16 bits, which convert() would clip
                return (np.asarray(image).clip(0, 65535) / 257).round().astype(np.uint8)
            return np.array(image.convert("L"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {getattr(error, 'strerror', None) or error}.") from error
