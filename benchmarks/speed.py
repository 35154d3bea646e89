"""Each job beside the obvious alternative, alternating in one run. docs/performance.md has the results.

python benchmarks/speed.py [JOB ...] [--scale 10] [--repeats 3]
"""

import argparse
import contextlib
import io
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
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
from irislab.profiles import load_profile
from irislab.synthetic import render

SCRATCH = tempfile.TemporaryDirectory()
PREPARE = transforms.Compose(
    [
        transforms.Resize((224, 224)),
        transforms.ToTensor(),
        transforms.Normalize(training.IMAGENET_MEAN, training.IMAGENET_STD),
    ]
)


def files(count):
    paths = [Path(SCRATCH.name) / f"{n}.png" for n in range(count)]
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
        return models.APBS(False), models.APBS(False), replace(paper.pad, batch=16, epochs=2)
    return (
        models.recogniser(name, 2, False),
        torchvision.models.resnet50(num_classes=2),
        replace(paper.recognition, epochs=2),
    )


def train(name, scale):
    rows, (mine, usual, recipe) = files(32 * scale), networks(name)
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
                loss(usual(images), labels).backward()
                optimiser.step()

    def ours():
        labels = np.arange(len(rows)) % 2
        training.fit(mine, load_views(rows, FRAME, 224), labels, replace(recipe, rate=1e-4), 0, hardware.detect())

    return f"{len(rows)} files, 2 epochs", ours, baseline


def score(name, scale):
    rows, (mine, usual, _) = files(32 * scale), networks(name)

    def baseline():
        with torch.no_grad():
            return [usual.eval()(images) for images, _ in torch.utils.data.DataLoader(Usual(rows), 32)]

    return (
        f"{len(rows)} files",
        lambda: training.predict(mine, stream_views(rows, FRAME, 224), hardware.detect()),
        baseline,
    )


def score_cam(scale):
    images, mine = training.as_input(load_views(files(scale), FRAME, 224)), models.APBS().eval()
    usual = models.APBS().eval()
    usual.register_forward_hook(lambda _, __, output: output.logit)

    def baseline():
        with contextlib.redirect_stderr(io.StringIO()), ScoreCAM(usual, [usual.cam_layer]) as cam:
            return [cam(image[None].contiguous(), [lambda logit: logit]) for image in images]

    return f"{scale} image(s)", lambda: explain.score_cam(mine, images), baseline


def hamming(scale):
    code, count = iriscode.PAPER, round(500 * scale**0.5)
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
        return best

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
    return f"{40 * scale} frames, one thread", lambda: [render(0, 10, next(shots)) for _ in range(40 * scale)], None


def command(*arguments):
    return lambda: subprocess.run([sys.executable, "-m", "irislab", *arguments], check=True, capture_output=True)


def check(scale):
    files(32 * scale).to_csv(manifest := Path(SCRATCH.name) / "manifest.csv", index=False)
    return f"{32 * scale} files", command("check", manifest), None


JOBS = {
    "train-apbs": lambda scale: train("A-PBS", scale),
    "train-resnet50": lambda scale: train("ResNet50", scale),
    "score-apbs": lambda scale: score("A-PBS", scale),
    "score-resnet50": lambda scale: score("ResNet50", scale),
    "score-cam": score_cam,
    "hamming": hamming,
    "eer-interval": eer_interval,
    "segment-and-encode": segment,
    "render": rendering,
    "help": lambda _: ("", command("--help"), None),
    "check": check,
}


def seconds(work):
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        work()
    return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=list(JOBS))
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"{hardware.detect()}\n| Job | Size | irislab (s) | Baseline (s) | Ratio |\n|---|---|---|---|---|")
    for name in options.jobs or JOBS:
        size, *sides = JOBS[name](options.scale)
        times = [[seconds(side) for side in sides if side] for _ in range(options.repeats)]
        ours, *theirs = map(statistics.median, zip(*times, strict=True))
        beside = f"{theirs[0]:.2f} | {theirs[0] / ours:.1f}" if theirs else " | "
        print(f"| {name} | {size} | {ours:.2f} | {beside} |", flush=True)
