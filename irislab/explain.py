"""Score-CAM: which parts of an image speak for a detector's decision."""

import copy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_grad_cam import ScoreCAM
from torch import Tensor, nn
from torch.nn import functional

from irislab import hardware
from irislab.errors import InputError, unknown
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
    # A copy takes the hooks, the evaluation mode and the change of device, so the caller's model is untouched.
    twin = copy.deepcopy(model)
    with torch.no_grad(), _StreamingScoreCAM(twin, SIGNS[target]) as cam:
        return np.concatenate([cam(image[None], [None]) for image in images])


class _Logit(nn.Module):
    def __init__(self, detector: Detector, sign: int) -> None:
        super().__init__()
        self.detector, self.sign = detector, sign

    def forward(self, images: Tensor) -> Tensor:
        return self.sign * self.detector(images).logit


class _StreamingScoreCAM(ScoreCAM):
    """grad-cam's Score-CAM, making the masked images a batch at a time instead of all at once."""

    def __init__(self, detector: Detector, sign: int) -> None:
        self.hardware = hardware.detect()
        detector.to(self.hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        super().__init__(_Logit(detector, sign), [detector.cam_layer])

    def get_cam_weights(self, image: Tensor, layer: Any, targets: Any, activations: NDArray, grads: Any) -> NDArray:
        channels = torch.from_numpy(activations[0]).to(image.device)[:, None]
        scores = []
        for part in channels.split(self.hardware.batch(image[0, 0].numel())):
            masks = functional.interpolate(part, image.shape[2:], mode="bilinear", align_corners=True)
            masks = masks - masks.amin(dim=(2, 3), keepdim=True)
            masks = masks / (masks.amax(dim=(2, 3), keepdim=True) + 1e-8)  # a dead channel masks everything
            with self.hardware.autocast():
                scores.append(self.activations_and_grads((image * masks).to(memory_format=torch.channels_last)))
        return torch.cat(scores).softmax(dim=0)[None].cpu().numpy()
