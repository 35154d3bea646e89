"""What speed.py times. A job takes a scale, and returns its size in words, our way, and the baseline or None."""

import contextlib
import copy
import io
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torchvision
from PIL import Image
from pytorch_grad_cam import ScoreCAM
from sklearn.metrics import roc_curve
from torchvision import transforms

from irislab import explain, hardware, intervals, iriscode, metrics, models, training
from irislab.datasets.views import FRAME, load_views, stream_views
from irislab.losses import pbs_loss
from irislab.parallel import WORKERS
from irislab.profiles import load_profile
from irislab.synthetic import render

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
PREPARE = transforms.Compose(
    [
        transforms.Resize((224, 224)),
        transforms.ToTensor(),
        transforms.Normalize(training.IMAGENET_MEAN, training.IMAGENET_STD),
    ]
)


def files(count):
    paths = [Path(f"{n}.png") for n in range(count)]
    for n, path in enumerate(paths):
        if not path.exists():
            Image.fromarray(render(n // 16, 0, n).image).save(path)
    return pd.DataFrame({"path": list(map(str, paths)), "subject": "1"})


class Usual(torch.utils.data.Dataset):
    def __init__(self, rows):
        self.paths = list(rows["path"])

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, n):
        return PREPARE(Image.open(self.paths[n]).convert("RGB")), n % 2


def networks(name):
    """Ours and the usual one, with our recipe for them."""
    paper = load_profile("paper")
    if name == "A-PBS":
        return models.APBS(False), models.APBS(False).to(DEVICE), replace(paper.pad, batch=16, epochs=4)
    return (
        models.recogniser(name, 2, False),
        torchvision.models.resnet50(num_classes=2).to(DEVICE),
        replace(paper.recognition, epochs=4),
    )


def train(name, scale, precision=""):
    os.environ["IRISLAB_PRECISION"] = precision
    rows, (mine, usual, recipe) = files(16 * scale), networks(name)
    loss = pbs_loss if name == "A-PBS" else torch.nn.functional.cross_entropy
    optimiser = (
        torch.optim.Adam(usual.parameters(), 1e-4)
        if name == "A-PBS"
        else torch.optim.SGD(usual.parameters(), 1e-4, 0.9)
    )

    def baseline():
        for _ in range(recipe.epochs):
            for images, labels in torch.utils.data.DataLoader(Usual(rows), 16, shuffle=True):
                optimiser.zero_grad()
                loss(usual(images.to(DEVICE)), labels.to(DEVICE)).backward()
                optimiser.step()

    def ours():
        labels = np.arange(len(rows)) % 2
        training.fit(mine, load_views(rows, FRAME, 224), labels, replace(recipe, rate=1e-4), 0, hardware.detect())

    return f"{len(rows)} files, 4 epochs", ours, baseline


def score(name, scale):
    rows, (mine, usual, _) = files(32 * scale), networks(name)

    def baseline():
        with torch.no_grad():
            for images, _ in torch.utils.data.DataLoader(Usual(rows), 32):
                usual.eval()(images.to(DEVICE))

    return (
        f"{len(rows)} files",
        lambda: training.predict(mine, stream_views(rows, FRAME, 224), hardware.detect()),
        baseline,
    )


def score_cam(scale):
    images, mine = training.as_input(load_views(files(scale), FRAME, 224)), models.APBS().eval()
    usual = copy.deepcopy(mine).to(DEVICE)
    usual.register_forward_hook(lambda _, __, output: output.logit)

    def baseline():
        with contextlib.redirect_stderr(io.StringIO()), ScoreCAM(usual, [usual.cam_layer]) as cam:
            return np.concatenate([cam(image[None].contiguous(), [lambda logit: logit]) for image in images])

    return f"{scale} image(s)", lambda: explain.score_cam(mine, images), baseline


def hamming(scale):
    code, count = iriscode.PAPER, round(1635 * scale**0.5)
    words = np.random.default_rng(0).integers(0, 2**48, (count, 2, code.positions), dtype=np.uint64)
    templates = [iriscode.Template(*pair, code) for pair in words]
    turned = [np.roll(words, turn, axis=2)[..., :: code.positions // code.columns].copy() for turn in range(-10, 11)]

    def baseline():
        best = np.ones((count, count))
        for a, b in zip(turned, reversed(turned), strict=True):
            for i in range(count):
                both = a[i, 1] & b[:, 1]
                differ = np.bitwise_count((a[i, 0] ^ b[:, 0]) & both).sum(axis=1)
                best[i] = np.minimum(best[i], differ / np.bitwise_count(both).sum(axis=1))
        return best.astype(np.float32)

    return f"{count**2:,} pairs", lambda: iriscode.distances(templates, list(templates)), baseline


def eer_interval(scale):
    rng, images = np.random.default_rng(0), 520 * scale
    subject = np.arange(images) % 52
    genuine = subject[:, None] == np.arange(52)
    values = rng.normal(3 * genuine)

    def baseline():
        for _ in range(intervals.RESAMPLES):
            rows = np.arange(images).repeat(rng.multinomial(52, np.full(52, 1 / 52))[subject])
            roc_curve(genuine[rows].ravel(), values[rows].ravel())

    return (
        f"{values.size:,} scores",
        lambda: intervals.bootstrap(metrics.eer, intervals.Scores.of(values, genuine, subject)),
        baseline,
    )


def segment(scale):
    images = [render(n, 0, sensor="desk").image[100:380, 160:480].copy() for n in range(10 * scale)]
    return f"{len(images)} images, one thread", lambda: [iriscode.encode(x, iriscode.segment(x)) for x in images], None


def rendering(scale):
    shots = itertools.count()

    def ours():
        with ThreadPoolExecutor(WORKERS) as pool:
            list(pool.map(lambda n: render(n // 44, 10 * (n % 11) - 50, n), itertools.islice(shots, 44 * scale)))

    return f"{44 * scale} frames", ours, None


def command(*arguments):
    return lambda: subprocess.run([sys.executable, "-m", "irislab", *arguments], check=True, capture_output=True)


def check(scale):
    files(32 * scale).to_csv(manifest := "manifest.csv", index=False)
    return f"{32 * scale} files", command("check", manifest), None


JOBS = {
    "train-apbs": lambda scale: train("A-PBS", scale),
    "train-resnet50": lambda scale: train("ResNet50", scale),
    "train-apbs-float32": lambda scale: train("A-PBS", scale, "float32"),
    "train-resnet50-float32": lambda scale: train("ResNet50", scale, "float32"),
    "score-apbs": lambda scale: score("A-PBS", scale),
    "score-resnet50": lambda scale: score("ResNet50", scale),
    "score-cam": score_cam,
    "eer-interval": eer_interval,
    "segment-and-encode": segment,
    "render": rendering,
    "help": lambda _: ("", command("--help"), None),
    "check": check,
    "hamming": hamming,  # last, since the processes of later jobs would inherit the memory that its answers take
}
