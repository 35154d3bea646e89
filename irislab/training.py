"""One training loop for both papers."""

import math
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn

from irislab import checkpoints
from irislab.datasets.spool import Spool
from irislab.errors import IrislabError
from irislab.hardware import Hardware
from irislab.losses import pbs_loss
from irislab.models import PadOutput
from irislab.models.frozen import frozen
from irislab.models.recognisers import Head
from irislab.profiles import Recipe
from irislab.progress import bar

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
BATCH_NORM_IMAGES = 1024
CHECKPOINT_SECONDS = 60  # the least between two saves: an epoch can take seconds, and AlexNet's state is 700 MB

type Log = list[dict[str, float]]


class Diverged(IrislabError):
    """The loss or the scores stopped being finite."""


def as_input(images: NDArray[np.uint8] | Tensor) -> Tensor:
    """(N, H, W) grey bytes as the networks take them: three equal channels, normalised as for ImageNet."""
    grey = torch.as_tensor(images)[..., None]
    mean, std = torch.tensor([IMAGENET_MEAN, IMAGENET_STD], device=grey.device)
    return ((grey / 255 - mean) / std).permute(0, 3, 1, 2)  # which leaves them channels-last in memory


def fit(
    model: nn.Module,
    images: NDArray[np.uint8] | Spool,
    labels: NDArray[np.int64],
    recipe: Recipe,
    seed: int,
    hardware: Hardware,
    checkpoint: Path | None = None,
    title: str = "training",
) -> Log:
    """Train every layer in place, and return each epoch's loss and accuracy.

    The state is saved to `checkpoint` between epochs, and an interrupted call resumes from there.
    """
    model.to(hardware.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    count, targets = len(labels), torch.as_tensor(labels)
    optimiser = _optimiser(model, recipe)
    # Batches of nearly equal size, since a last batch of one or two images would upset batch normalisation.
    steps = max(1, min(math.ceil(count / recipe.batch), count // 2))
    # With one image of each of many classes, a fixed number of updates ends before the loss has fallen.
    least = recipe.min_steps and max(recipe.min_steps, int(labels.max()) + 1)
    epochs = max(recipe.epochs, math.ceil(least / steps))
    log = checkpoints.resume(checkpoint, model, optimiser) if checkpoint else []
    started = time.perf_counter() - checkpoints.seconds_spent(checkpoint)
    saved = -math.inf

    with bar(title, total=epochs * steps, initial=len(log) * steps) as progress:
        for epoch in range(len(log), epochs):
            # Seeding each epoch afresh makes a resumed run equal to an uninterrupted one.
            torch.manual_seed(int(np.random.SeedSequence([seed, epoch]).generate_state(1)[0]))
            tally = torch.zeros(2, device=hardware.device)  # read once an epoch, since each reading makes a GPU wait
            for step, rows in enumerate(torch.randperm(count).tensor_split(steps)):
                optimiser.param_groups[0]["lr"] = _rate(recipe, epoch + step / steps, epochs)
                target = targets[rows].to(hardware.device)
                batch = as_input(_augment(torch.as_tensor(images[rows.numpy()]), recipe).to(hardware.device))
                with hardware.autocast():
                    output = model(batch)
                loss, guess = _loss_and_guess(output, target, recipe)
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                tally += torch.stack([loss.detach() * len(rows), (guess == target).sum()])
                progress.update()
            total, correct = tally.tolist()
            if not math.isfinite(total):
                raise Diverged(f"{title}: the loss diverged in epoch {epoch + 1}. Try a rate below {recipe.rate}.")
            log.append({"epoch": epoch + 1, "loss": total / count, "accuracy": correct / count})
            progress.set_postfix(loss=log[-1]["loss"], refresh=False)
            if checkpoint and epoch + 1 < epochs and time.perf_counter() - saved >= CHECKPOINT_SECONDS:
                checkpoints.save(checkpoint, model, optimiser, log, time.perf_counter() - started)
                saved = time.perf_counter()

    # After a short training, batch normalisation's running averages still lag behind the weights.
    sample = torch.randperm(count, generator=torch.Generator().manual_seed(seed))[:BATCH_NORM_IMAGES]
    with hardware.autocast():
        parts = sample.tensor_split(max(1, len(sample) // max(recipe.batch, 16)))
        update_bn((as_input(images[rows.numpy()]) for rows in parts), model, hardware.device)
    model.eval()
    return log


def predict(model: nn.Module, batches: Iterable[NDArray[np.uint8]], hardware: Hardware) -> NDArray[np.float32]:
    """Attack logits (N,) from a detector, or log-probabilities (N, classes) from a recogniser."""
    model, rows = frozen(model, hardware), _Rows()
    for batch in batches:
        for images in torch.as_tensor(batch, device=hardware.device).split(hardware.batch(batch[0].size)):
            with torch.inference_mode(), hardware.autocast():
                output = model(as_input(images))
            rows.append(output.logit if isinstance(output, PadOutput) else _log_softmax(output.cpu()))
    scores = rows.array()
    if not np.isfinite(scores).all():
        raise Diverged("The network's scores are not finite: its training diverged. Try a lower rate.")
    return scores


def embed(model: nn.Module, batches: Iterable[NDArray[np.uint8]], hardware: Hardware) -> NDArray[np.float32]:
    """What a recogniser's last layer is given: one unit vector an image."""
    head = next(layer for layer in model.modules() if isinstance(layer, Head))
    rows = _Rows()
    with head.register_forward_pre_hook(lambda _, inputs: rows.append(functional.normalize(inputs[0].float()))):
        predict(model, batches, hardware)
    return rows.array()


class _Rows:
    """Outputs in one growing buffer. A list of small tensors would pin the freed memory of every batch around them."""

    def __init__(self) -> None:
        self.buffer, self.shape = bytearray(), torch.Size()

    def append(self, batch: Tensor) -> None:
        self.buffer += batch.float().cpu().numpy().tobytes()
        self.shape = batch.shape[1:]

    def array(self) -> NDArray[np.float32]:
        return np.frombuffer(self.buffer, np.float32).reshape(-1, *self.shape)


def _log_softmax(logits: Tensor) -> Tensor:
    """In float32 every confident answer would round to exactly 0, and tie."""
    return logits.double().log_softmax(dim=1).float()


def _loss_and_guess(output: PadOutput | Tensor, target: Tensor, recipe: Recipe) -> tuple[Tensor, Tensor]:
    if isinstance(output, PadOutput):
        return pbs_loss(output, target, recipe.pixel_weight), output.logit >= 0
    return functional.cross_entropy(output, target), output.argmax(dim=1)


def _optimiser(model: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    if recipe.optimiser == "adam":
        return torch.optim.Adam(model.parameters(), recipe.rate, weight_decay=recipe.weight_decay, fused=True)
    return torch.optim.SGD(model.parameters(), recipe.rate, momentum=0.9, weight_decay=recipe.weight_decay, fused=True)


def _rate(recipe: Recipe, epoch: float, epochs: int) -> float:
    if recipe.schedule == "halve":
        return recipe.rate * 0.5 ** (epoch // recipe.halve_every)
    return recipe.rate * (1 + math.cos(math.pi * epoch / epochs)) / 2


def _augment(images: Tensor, recipe: Recipe) -> Tensor:
    if recipe.flip:
        images = torch.where(torch.rand(len(images), 1, 1) < 0.5, images.flip(2), images)
    if reach := round(recipe.shift * recipe.size):
        moves = torch.randint(-reach, reach + 1, (2, len(images), 1))
        rows, columns = (torch.arange(recipe.size) + moves).clamp(0, recipe.size - 1)
        images = images[torch.arange(len(images))[:, None, None], rows[:, :, None], columns[:, None, :]]
    return images
