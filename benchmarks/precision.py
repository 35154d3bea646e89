"""Does bf16 change conclusions? Trains in each number format with several seeds, and scores each network in both."""

import argparse
from dataclasses import replace

import pandas as pd
import torch

from irislab import hardware, metrics, training
from irislab.datasets.splits import attack_split, gaze_split
from irislab.datasets.views import load_views
from irislab.profiles import load_profile
from irislab.runs import Result, Run
from irislab.synthetic import collections

FORMATS = {"bf16": True, "float32": False}


def errors(run, seeds, formats):
    train, test = (load_views(side, run.view, run.recipe.size) for side in run.split)
    machines = {name: replace(hardware.detect(), bf16=bf16) for name, bf16 in FORMATS.items()}
    for seed in range(seeds):
        for trained_in in formats:
            torch.manual_seed(seed)
            network = run.build(pretrained=True)
            training.fit(network, train, run.labels(run.split.train), run.recipe, seed, machines[trained_in])
            for scored_in, scorer in machines.items():
                scores = Result(run, training.predict(network, [test], scorer), {}, "trained").scores()
                sides = scores.positive, scores.negative
                yield "EER", trained_in, seed, scored_in, 100 * metrics.eer(*sides)
                if run.detects_attacks:
                    yield "HTER", trained_in, seed, scored_in, 100 * metrics.pad_errors(*sides).hter


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", choices=["A-PBS", "ResNet50"])
    parser.add_argument("--profile", default="quick")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--train-in", nargs="+", choices=list(FORMATS), default=list(FORMATS))
    parser.add_argument("--test", type=int, help="attack test images, in place of the profile's number")
    options = parser.parse_args()
    profile = load_profile(options.profile)
    attacks = replace(profile.attacks, test=options.test or profile.attacks.test)
    for run in [
        Run(attack_split(collections.stand_in("IIITD-WVU", attacks)), "A-PBS", profile.pad),
        Run(gaze_split(collections.rig(profile.rig), "F"), "ResNet50", profile.recognition, "Ocular"),
    ]:
        if run.model in (options.models or [run.model]):
            keys = ["metric", "trained in", "seed", "scored in"]
            table = pd.DataFrame(errors(run, options.seeds, options.train_in), columns=[*keys, "%"])
            print(run.model, table.pivot_table("%", keys[:-1], keys[-1]).round(2), sep="\n", flush=True)
