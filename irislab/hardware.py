"""The fastest device and number format that this machine really has."""

import os
from dataclasses import dataclass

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
        return max(1, (4 if self.device.type == "cpu" else 32) * 224**2 // pixels)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)


def detect() -> Hardware:
    """CUDA, else MPS, else the CPU. `IRISLAB_DEVICE` and `IRISLAB_PRECISION` override the choice."""
    best = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    device = torch.device(os.environ.get("IRISLAB_DEVICE") or best)
    precision = os.environ.get("IRISLAB_PRECISION") or ("bf16" if _native_bf16(device) else "float32")
    if precision not in {"bf16", "float32"}:
        raise unknown("IRISLAB_PRECISION", precision, ["bf16", "float32"])
    return Hardware(device, precision == "bf16")


def _native_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than float32, so it does not count."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
