"""Training images, cropped once and kept in a scratch file, so that memory does not grow with the manifest."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from irislab.storage import cache_dir


@dataclass(frozen=True)
class Spool:
    """Reads like an (N, size, size) array of bytes. The system keeps as much of it in memory as it can spare."""

    file: IO[bytes]
    size: int

    def __getitem__(self, rows: NDArray[np.int64]) -> NDArray[np.uint8]:
        images = np.empty((len(rows), self.size**2), np.uint8)
        for image, row in zip(images, rows.tolist(), strict=True):
            self.file.seek(row * image.size)
            image[:] = np.frombuffer(self.file.read(image.size), np.uint8)
        return images.reshape(-1, self.size, self.size)


@contextmanager
def spooled(batches: Iterable[NDArray[np.uint8]], size: int) -> Iterator[Spool]:
    """The file has no name, so no image outlasts the process."""
    with TemporaryFile(dir=cache_dir()) as file:
        for batch in batches:
            file.write(batch.tobytes())
        yield Spool(file, size)
