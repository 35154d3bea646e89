"""The fastest device and number format that this machine really has."""

import ctypes
import os
import platform
from dataclasses import dataclass
from functools import cache

import torch

from irislab.errors import unknown


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool

    @property
    def precision(self) -> str:
        return "bf16" if self.bf16 else "float32"

    def batch(self, pixels: int) -> int:
        """How many images of this size to score at once. On a CPU, small batches stay in the cache."""
        return max(1, (6 if self.device.type == "cpu" else 64) * 224**2 // pixels)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)


def detect() -> Hardware:
    """CUDA, else MPS, else the CPU. `IRISLAB_DEVICE` and `IRISLAB_PRECISION` override the choice."""
    best = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    device = torch.device(os.environ.get("IRISLAB_DEVICE") or best)
    precision = os.environ.get("IRISLAB_PRECISION") or ("bf16" if _native_bf16(device) else "float32")
    if precision not in {"bf16", "float32"}:
        raise unknown("IRISLAB_PRECISION", precision, ["bf16", "float32"])
    if device.type == "cpu":
        _keep_freed_memory()
    return Hardware(device, precision == "bf16")


@cache
def _keep_freed_memory() -> None:
    """glibc would hand each batch's memory back to the system, and faulting it in again takes a sixth of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**26)


def _native_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than float32, so it does not count."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
