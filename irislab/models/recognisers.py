"""Closed-set recognisers (Karakaya, section 3): an ImageNet network whose last layer names the eye."""

import torch
from torch import Tensor, nn

from irislab.errors import unknown
from irislab.models.weights import load_imagenet
from irislab.profiles import RECOGNISERS


class Head(nn.Linear):
    """A linear layer that stays in float32 under autocast, since bf16 scores would tie."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


def recogniser(name: str, classes: int, pretrained: bool = True) -> nn.Module:
    """A network from normalised (N, 3, H, W) images to (N, classes) logits."""
    from torchvision import models  # slow to import, and stored scores need no network

    match name:
        case "AlexNet":
            network, last = models.alexnet(), "classifier.6"
            if not pretrained:
                network.apply(_he_start)
        case "GoogLeNet":
            # Its ImageNet weights expect inputs from -1 to 1; transform_input converts ours.
            network = models.googlenet(aux_logits=False, transform_input=True, init_weights=not pretrained)
            last = "fc"
        case "ResNet50":
            network, last = models.resnet50(), "fc"
        case _:
            raise unknown("recogniser", name, RECOGNISERS)
    if pretrained:
        load_imagenet(network, name)
    network.set_submodule(last, Head(network.get_submodule(last).in_features, classes))
    return network


def _he_start(layer: nn.Module) -> None:
    """AlexNet has no batch normalisation, so from torch's smaller default weights its signal fades and it stalls."""
    if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
        nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        nn.init.zeros_(layer.bias)
