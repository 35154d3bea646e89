"""Presentation attack detectors (Fang et al., section 3). Each takes normalised (N, 3, H, W) images."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from irislab.models.levels import CHANNELS, LEVELS
from irislab.models.weights import load_imagenet

MAP_SIZE = 14


class PadOutput(NamedTuple):
    logit: Tensor  # (N,); its sigmoid is the probability of attack
    map: Tensor | None  # (N, 14, 14) probabilities of attack, one a patch


class Detector(nn.Module):
    """The trunk that all three share: DenseNet121 up to its second transition block."""

    def __init__(self, pretrained: bool = True) -> None:
        from torchvision.models import densenet121  # slow to import, and stored scores need no network

        super().__init__()
        self.features = densenet121().features[:8]
        if pretrained:
            load_imagenet(self, "DenseNet121")

    @property
    def cam_layer(self) -> nn.Module:
        """The layer that Score-CAM explains."""
        return self.features.transition2

    def levels(self, images: Tensor) -> list[Tensor]:
        """Low, middle and high features: after the max-pool and after each transition block."""
        levels, x = [], images
        for name, layer in self.features.named_children():
            x = layer(x)
            if name in {"pool0", "transition1", "transition2"}:
                levels.append(x)
        return levels


class DenseNetPAD(Detector):
    """The baseline: average the features over the image, then decide."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__(pretrained)
        self.decide = nn.Linear(CHANNELS[-1], 1)

    def forward(self, images: Tensor) -> PadOutput:
        pooled = self.features(images).float().mean(dim=(2, 3))
        with torch.autocast(images.device.type, enabled=False):
            return PadOutput(self.decide(pooled)[:, 0], None)


class PixelwiseHead(nn.Module):
    """Decide for each of 14 x 14 patches, then weigh the patches' votes."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.to_map = nn.Conv2d(channels, 1, kernel_size=1)
        self.decide = nn.Linear(MAP_SIZE**2, 1)

    def forward(self, levels: list[Tensor]) -> PadOutput:
        fused = torch.cat([functional.interpolate(level, MAP_SIZE, mode="bilinear") for level in levels], dim=1)
        with torch.autocast(fused.device.type, enabled=False):
            patches = self.to_map(fused.float())[:, 0].sigmoid()
            return PadOutput(self.decide(patches.flatten(1))[:, 0], patches)


class PBS(Detector):
    """Pixel-wise binary supervision, on the high-level features."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__(pretrained)
        self.head = PixelwiseHead(CHANNELS[-1])

    def forward(self, images: Tensor) -> PadOutput:
        return self.head([self.features(images)])


class SpatialAttention(nn.Module):
    """An (N, 1, H, W) map, from 0 to 1, of where to look."""

    def __init__(self, kernel_size: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(2, 1, kernel_size, padding=kernel_size // 2, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        summary = torch.cat([features.amax(dim=1, keepdim=True), features.mean(dim=1, keepdim=True)], dim=1)
        return self.conv(summary).sigmoid()


class APBS(Detector):
    """Pixel-wise binary supervision on all three levels, each weighted by its own attention map.

    A level left out of `attend` is fused unweighted.
    """

    def __init__(self, pretrained: bool = True, attend: tuple[str, ...] = LEVELS) -> None:
        super().__init__(pretrained)
        self.attend = attend
        self.attention = nn.ModuleList(SpatialAttention(size) for size in (7, 5, 3))
        self.head = PixelwiseHead(sum(CHANNELS))

    def forward(self, images: Tensor) -> PadOutput:
        levels = zip(LEVELS, self.levels(images), self.attention, strict=True)
        return self.head([x * attention(x) if name in self.attend else x for name, x, attention in levels])
