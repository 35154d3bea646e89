"""A training run's state between epochs, so that an interruption loses an epoch and a minute at most."""

import json
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from irislab.storage import atomic

FORMAT = "1"


def write_tensors(path: Path, tensors: dict[str, Tensor], notes: object, **more: str) -> None:
    """Save tensors with JSON notes, in one file so that they cannot part."""
    with atomic(path) as scratch:
        flat = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        save_file(flat, scratch, {"format": FORMAT, "notes": json.dumps(notes), **more})


def save(path: Path, model: nn.Module, optimiser: Optimizer, log: list[dict[str, float]], seconds: float) -> None:
    tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    write_tensors(path, tensors, log, seconds=str(seconds))


def seconds_spent(path: Path | None) -> float:
    """How long the saved epochs took to train: 0 if there are none, or the file does not say."""
    if path:
        with suppress(FileNotFoundError, SafetensorError), safe_open(path, "pt") as file:
            return float(file.metadata().get("seconds", 0))
    return 0


def resume(path: Path, model: nn.Module, optimiser: Optimizer) -> list[dict[str, float]]:
    """Restore what `save` wrote and return its log. A missing or damaged file means no epoch is done."""
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            log = json.loads(file.metadata()["notes"])
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key)
    except (FileNotFoundError, SafetensorError):
        return []
    model.load_state_dict(groups.pop("model"))
    # Fused optimisers need their state laid out in memory as the parameter is: channels-last.
    parameters = list(model.parameters())
    state = {
        int(index): {
            name: value.clone() if name == "step" else parameters[int(index)].detach().clone().copy_(value)
            for name, value in values.items()
        }
        for index, values in groups.items()
    }
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return log
