"""A network rearranged for scoring."""

import copy
from itertools import pairwise

import torch
from torch import nn

from irislab.hardware import Hardware


def frozen[Network: nn.Module](model: Network, hardware: Hardware) -> Network:
    """A copy on the device, which computes the same in fewer passes over memory and cannot be trained.

    Each batch normalisation that follows a convolution is folded into its weights, which are cast once and for all.
    """
    twin = copy.deepcopy(model).eval().requires_grad_(False)
    for parent in list(twin.modules()):
        for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, first, nn.utils.fuse_conv_bn_eval(conv, norm))
                setattr(parent, second, nn.Identity())
    for layer in twin.modules():
        if hardware.bf16 and isinstance(layer, nn.Conv2d) and layer.out_channels > 1:  # a map's head stays float32
            layer.bfloat16()
    return twin.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
