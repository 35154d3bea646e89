"""Score-CAM: which parts of an image speak for a detector's decision."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_grad_cam import ScoreCAM
from torch import Tensor, nn
from torch.nn import functional

from irislab import hardware
from irislab.errors import InputError, unknown
from irislab.models.frozen import frozen
from irislab.models.pad import Detector

SIGNS = {"attack": 1, "bona_fide": -1}


def score_cam(model: Detector, images: Tensor, target: str = "attack") -> NDArray[np.float32]:
    """(N, H, W) maps from 0 to 1 for normalised (N, 3, H, W) images, explaining "attack" or "bona_fide".

    Channels of `model.cam_layer` are weighted as in grad-cam: by a softmax over the logits that their masks earn.
    That layer's output is signed and negative evidence is dropped, so a map can be blank (all zero).
    """
    if target not in SIGNS:
        raise unknown("target", target, SIGNS)
    images = torch.as_tensor(images, dtype=torch.float32)
    if images.ndim != 4 or images.shape[1] != 3 or not len(images) or not images.isfinite().all():
        raise InputError(f"Score-CAM needs finite images of shape (N, 3, H, W); these are {tuple(images.shape)}.")
    with torch.no_grad(), _StreamingScoreCAM(model, SIGNS[target]) as cam:
        return np.concatenate([cam(image[None], [None]) for image in images])


class _Logit(nn.Module):
    def __init__(self, detector: Detector, sign: int, machine: hardware.Hardware) -> None:
        super().__init__()
        self.detector, self.sign, self.machine = detector, sign, machine

    def forward(self, images: Tensor) -> Tensor:
        with self.machine.autocast():
            return self.sign * self.detector(images.to(memory_format=torch.channels_last)).logit


class _StreamingScoreCAM(ScoreCAM):
    """grad-cam's Score-CAM, making the masked images a batch at a time instead of all at once."""

    def __init__(self, detector: Detector, sign: int) -> None:
        self.hardware = hardware.detect()
        twin = frozen(detector, self.hardware)  # a copy takes the hooks, so the caller's model is untouched
        super().__init__(_Logit(twin, sign, self.hardware), [twin.cam_layer], reshape_transform=Tensor.float)

    def get_cam_weights(self, image: Tensor, layer: Any, targets: Any, activations: NDArray, grads: Any) -> NDArray:
        channels = torch.from_numpy(activations[0]).to(image.device)[:, None]
        scores, batch = image.new_empty(len(channels)), self.hardware.batch(image[0, 0].numel())
        for part, out in zip(channels.split(batch), scores.split(batch), strict=True):
            masks = functional.interpolate(part, image.shape[2:], mode="bilinear", align_corners=True)
            masks = masks - masks.amin(dim=(2, 3), keepdim=True)
            masks = masks / (masks.amax(dim=(2, 3), keepdim=True) + 1e-8)  # a dead channel masks everything
            out.copy_(self.activations_and_grads(image * masks))
        return scores.softmax(dim=0)[None].cpu().numpy()
