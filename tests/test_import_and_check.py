import shutil

import pandas as pd
import pytest

from irislab import read_manifest
from irislab.cli import main
from irislab.datasets.importers import scan
from irislab.errors import InputError


def tree(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def listed(folder, pattern):
    lines = [line for file in folder.glob(pattern) for line in file.read_text().splitlines()]
    return [line.replace(",", " ").split()[0] for line in lines if line[-1] in "01"]


def test_clarkson(reference, tmp_path):
    lists = reference / "protocols" / "clarkson"
    shutil.copytree(lists, tmp_path / "lists", copy_function=shutil.copyfile)
    rows, notes = scan("livdet-clarkson", tree(tmp_path, (n.split(".")[0] + ".JPG" for n in listed(lists, "*set.csv"))))
    counts = rows.groupby(["split", "attack_type"]).size()
    assert counts["train"].to_dict() == {"": 2469, "printout": 1346, "textured lens": 1122}
    assert counts["test"].to_dict() == {"": 1485, "printout": 908, "textured lens": 764}
    assert any("48976440_LG_I3_P3_L_U1_1.JPG is listed for both" in note for note in notes)


def test_notre_dame(reference, tmp_path):
    lists = reference / "protocols" / "notredame"
    shutil.copytree(lists, tmp_path / "lists", copy_function=shutil.copyfile)
    rows, notes = scan("livdet-notre-dame", tree(tmp_path, listed(lists, "*.txt")))
    assert rows["split"].value_counts().to_dict() == {"train": 1200, "test_known": 1800, "test_unknown": 1800}
    assert (rows["label"] == "attack").sum() == 2400 and "in both train and test" in notes[-1]


def test_iiitd_wvu(reference, tmp_path):
    lists = reference / "protocols" / "iiitd_wvu"
    rows, notes = scan("livdet-iiitd-wvu", tree(tmp_path, listed(lists, "*.txt")))
    assert rows["split"].value_counts().to_dict() == {"train": 6250, "test": 4209}
    assert rows.query("label == 'bona_fide'")["split"].value_counts().to_dict() == {"train": 2250, "test": 702}
    assert notes == ["6250 image(s) name no subject, so each counts as a subject of its own."]


def test_iiitd_cli(reference, tmp_path):
    rows, _ = scan("iiitd-cli", tree(tmp_path, pd.read_csv(reference / "protocols" / "iiitd_cli.csv")["path"]))
    assert rows.groupby(["database", "label"]).size().tolist() == [1160, 1163 + 1143, 1005, 1000 + 1010]
    assert rows["subject"].nunique() == 101 and set(rows["eye"]) == {"left", "right"}


def test_ndcld15(reference, tmp_path):
    names = pd.read_csv(reference / "protocols" / "ndcld15.csv")
    tree(tmp_path, names["path"])
    table = pd.DataFrame({"sequenceid": names["path"].str[8:-5], "contacts": "Yes", "tags": ""})
    table.to_csv(tmp_path / "NDCLD15-with-Segmentation.csv", index=False)
    with pytest.raises(InputError, match="tags no image"):
        scan("ndcld15", tmp_path)
    table.loc[:2499, "tags"] = "contacts-texture"
    table.to_csv(tmp_path / "NDCLD15-with-Segmentation.csv", index=False)
    rows, _ = scan("ndcld15", tmp_path)
    assert rows["label"].value_counts().to_dict() == {"bona_fide": 4800, "attack": 2500}
    assert rows["subject"].nunique() == names["subject"].nunique()


def test_ndcld13(tmp_path):
    tree(tmp_path, [f"AD100/images/0000{n}d1.tiff" for n in (1, 2, 3)])
    header = "Image,Subject,Eye,Gender,Race,Contacts\n"
    (tmp_path / "AD100/train.csv").write_text(header + "00001d1,a,Left,,,Yes\n00002d1,b,Right,,,Cosmetic")
    (tmp_path / "AD100/verification-subject-disjoint.csv").write_text(header + "00003d1,c,Left,,,No")
    rows, _ = scan("ndcld13", tmp_path)
    assert rows["label"].tolist() == ["bona_fide", "attack", "bona_fide"]
    assert rows["split"].tolist() == ["train", "train", "test"] and set(rows["database"]) == {"NDCLD13 (AD100)"}


@pytest.mark.parametrize(
    ("layout", "name", "expected"),
    [
        ("casia-v1", "CASIA/008/2/008_2_4.bmp", {"subject": "008"}),
        ("casia-interval", "001/L/S1001L01.jpg", {"subject": "001", "eye": "left"}),
        ("casia-lamp", "CASIA-Iris-Lamp/001/R/S2001R01.jpg", {"subject": "001", "eye": "right"}),
        ("CASIA-Thousand", "000/L/S5000L00.JPG", {"subject": "000", "eye": "left"}),
        ("iitd", "001/06_R.bmp", {"subject": "001", "eye": "right"}),
        ("mmu1", "9/right/fatmar5.bmp", {"subject": "9", "eye": "right"}),
        ("mmu2", "100/1000205.bmp", {"subject": "10002"}),
        (
            "{subject}/{eye}_{gaze_deg}_*.png",
            "=Zoë 7/L_-30_a_b.PNG",
            {"subject": "=Zoë 7", "eye": "left", "gaze_deg": -30},
        ),
    ],
)
def test_recognition_layouts(tmp_path, layout, name, expected):
    root, out = tree(tmp_path / "data", [name, "Normalized_Images/224_5.bmp", "Thumbs.db"]), tmp_path / "out" / "m.csv"
    command = ["import", layout, str(root), "--out", str(out)]
    assert main(command) == 0
    (row,) = read_manifest(out).to_dict("records")
    assert row.items() >= (expected | {"path": str(root / name)}).items()
    assert main(command) == 2  # an existing manifest is never overwritten


def test_an_import_that_finds_nothing_shows_the_layout(tmp_path, capsys):
    assert main(["import", "iitd", str(tree(tmp_path, ["a.png"])), "--out", str(tmp_path / "m.csv")]) == 2
    assert "001/01_L.bmp" in capsys.readouterr().err and not (tmp_path / "m.csv").exists()


def test_check_counts_and_says_what_is_supported(pictures, capsys):
    assert main(["check", str(pictures)]) == 0
    text = capsys.readouterr().out
    assert "attack: 24, bona_fide: 24" in text and "test: 16, train: 32" in text and "No problems" in text
    assert any("fang/fig2" in line and line.endswith("supported") for line in text.splitlines())
    assert any("karakaya/fig11" in line and "no gaze_deg" in line for line in text.splitlines())


def test_check_lists_every_problem_and_reproduce_refuses(pictures, capsys, tmp_path):
    folder = pictures.parent
    (folder / "0.png").unlink()
    (folder / "1.png").write_bytes((folder / "1.png").read_bytes()[:200])
    shutil.copy(folder / "2.png", folder / "40.png")
    pictures.write_text(
        pictures.read_text().replace("\n3.png,000,attack", "\n3.png,000,hmm").replace("47.png,011", "47.png,001")
    )
    assert main(["check", str(pictures)]) == 1
    text = capsys.readouterr().out
    for part in [
        "row 2: Cannot read",
        "row 3: Cannot read",
        "row 5: unknown label 'hmm'",
        "row 42: duplicate",
        "both train and test: 001",
    ]:
        assert part in text
    assert main(["reproduce", "13", "--manifest", str(pictures), "--out", str(tmp_path / "out")]) == 2
    assert "row 3" in capsys.readouterr().err and not (tmp_path / "out").exists()
