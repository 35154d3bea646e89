"""The loss of Fang et al., section 3.4."""

from torch import Tensor
from torch.nn import functional

from irislab.models.pad import PadOutput


def pbs_loss(output: PadOutput, is_attack: Tensor, weight: float = 0.2) -> Tensor:
    """weight * SmoothL1(map, label) + (1 - weight) * BCE(output, label). With no map, the BCE alone."""
    label = is_attack.to(output.logit.device).float()
    binary = functional.binary_cross_entropy_with_logits(output.logit.float(), label)
    if output.map is None:
        return binary
    pixelwise = functional.smooth_l1_loss(output.map.float(), label[:, None, None].expand_as(output.map))
    return weight * pixelwise + (1 - weight) * binary
