"""The measurements in docs/synthetic-data.md.

python benchmarks/calibration.py [optics] [codes] [segmentation] [attacks] [--first SUBJECT] [--subjects N]
"""

import argparse
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from irislab import baselines, iriscode, metrics
from irislab.datasets.images import load_image
from irislab.datasets.manifest import OUTLINES, outlines
from irislab.datasets.splits import attack_split, gaze_split
from irislab.datasets.views import FRAME, make_view
from irislab.profiles import Attacks, load_profile
from irislab.synthetic import collections, render


def rig(options):
    return collections.rig(
        replace(load_profile("study").rig, shots=options.shots), options.subjects, first=options.first
    )


def pupil_axes(frame):
    """The dark blob's axes, from pixels alone; the outline only says which blob is the pupil."""
    x, y = round(frame.pupil.cx), round(frame.pupil.cy)
    level = (frame.image[y, x] / 2) + np.median(frame.image[frame.mask]) / 2
    _, blobs = cv2.connectedComponents(
        cv2.morphologyEx((frame.image < level).astype(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7)))
    )
    return np.sqrt(np.linalg.eigvalsh(np.cov(np.nonzero(blobs == blobs[y, x]))))


def optics(options):
    people = range(options.first, options.first + 9)
    for gaze in collections.ANGLES:
        ratio = np.median([np.divide(*pupil_axes(render(s, gaze, without=["glints"]))) for s in people])
        mathur = 0.99 * np.cos(np.radians((gaze + 5.3) / 1.121))
        print(f"gaze {gaze:+3d}: pupil ratio {ratio:.3f}, Mathur {mathur:.3f}, off by {ratio - mathur:+.3f}")
    sizes = [[pupil_axes(render(s, 0, without=["glints", *off]))[1] for off in ([], ["refraction"])] for s in people]
    print(f"magnification {np.median(np.divide(*np.transpose(sizes))):.3f}")


def codes(options):
    rows = rig(options)
    pairs = np.triu(np.ones((len(rows),) * 2, bool), 1)
    same = np.equal.outer(*[pd.factorize(rows["subject"])[0]] * 2)
    apart = np.abs(np.subtract.outer(*[rows["gaze_deg"].to_numpy(np.float32)] * 2))
    for name, code in [("paper", iriscode.PAPER), ("dense", iriscode.DENSE)]:
        distance = iriscode.distance_matrix(rows, code)
        genuine, impostor, widest = (
            distance[pairs & same],
            distance[pairs & ~same],
            distance[pairs & same & (apart == 100)],
        )
        print(f"{name} code, {len(rows)} images, {np.isnan(distance[pairs]).sum()} pairs not comparable")
        print(f"  genuine {np.nanmean(genuine):.4f} sd {np.nanstd(genuine):.4f}")
        print(f"  impostor {np.nanmean(impostor):.4f} sd {np.nanstd(impostor):.4f}")
        print(
            "  by angle difference",
            *(f"{np.nanmean(distance[pairs & same & (apart == d)]):.3f}" for d in range(0, 101, 10)),
        )
        print(f"  at 100 degrees, {np.mean((widest >= 0.34) & (widest <= 0.49)):.0%} lie in 0.34-0.49")
        scores = iriscode.gallery_scores(gaze_split(rows, "F"), code)
        print(f"  frontal gallery EER {metrics.eer(scores.positive, scores.negative):.2%}")


def segmentation(options):
    rows = rig(options).iloc[:: options.shots]
    found = iriscode.with_outlines(rows.drop(columns=OUTLINES))
    overlap = []
    for truth, guess in zip(rows.to_dict("records"), found.to_dict("records"), strict=True):
        rings = [o[1].mask((512, 640)) & ~o[0].mask((512, 640)) if o else False for o in map(outlines, (truth, guess))]
        overlap.append(np.sum(rings[0] & rings[1]) / np.sum(rings[0] | rings[1]))
    print(
        f"{len(rows)} images: median ring IoU {np.median(overlap):.3f}; under 0.8: {np.mean(np.less(overlap, 0.8)):.1%}"
    )
    print(f"without a code: {found['iris_cx'].isna().mean():.2%}")
    print("by angle", *pd.Series(overlap).groupby(rows["gaze_deg"].to_numpy()).median().round(3))


def attacks(options):
    size, draw = Attacks(*[options.images] * 3), int(options.first > 0)
    for database in ("Clarkson", "Notre Dame", "IIITD-WVU"):
        split = attack_split(collections.stand_in(database, size, draw))
        scores = baselines.lbp_svm(split)
        errors = metrics.pad_errors(scores.positive, scores.negative)
        print(f"{database}, LBP + SVM: HTER {errors.hter:.1%} (APCER {errors.apcer:.1%}, BPCER {errors.bpcer:.1%})")

    def blanked(row):
        image, iris = load_image(row["path"]), outlines(row)[1]
        return make_view(image * ~iris._replace(rx=1.45 * iris.rx, ry=1.45 * iris.rx).mask(image.shape), FRAME, 224)

    train, test = attack_split(collections.stand_in("Notre Dame", size, draw))
    features = [baselines.lbp_histograms(np.stack([*map(blanked, side.to_dict("records"))])) for side in (train, test)]
    detector = make_pipeline(StandardScaler(), SVC()).fit(features[0], train["label"] == "attack")
    score, attack = expit(detector.decision_function(features[1])), test["label"] == "attack"
    print(f"with the lens's area blanked: AUC {metrics.auc(score[attack], score[~attack]):.3f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (optics, codes, segmentation, attacks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(parts))
    parser.add_argument("--first", type=int, default=0, help="calibrate on subjects from 1000 up, which no result uses")
    parser.add_argument("--subjects", type=int, default=52)
    parser.add_argument("--shots", type=int, default=4)
    parser.add_argument("--images", type=int, default=480, help="on each side of a stand-in")
    options = parser.parse_args()
    for part in options.parts or parts:
        parts[part](options)
