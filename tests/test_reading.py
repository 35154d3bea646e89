"""Manifests, score files and images as people really save them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from irislab import read_manifest
from irislab.datasets import images, tables
from irislab.datasets.scorefile import read_scores
from irislab.errors import InputError

CLEAN = "path,subject,eye,gaze_deg,label,Mood\na/1.png,007,left,-10.5,bona_fide,NA\nb/é 2.png,NA,right,20,attack,\n"
VARIANTS = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("10.5", "10,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "header case": CLEAN.replace("path,subject,eye,gaze_deg", "PATH,Subject,Eye,Gaze Deg"),
    "padding": CLEAN.replace(",", " , "),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "title": "My eyes, 2026\n\n" + CLEAN,
    "backslashes": CLEAN.replace("/", "\\"),
    "words": CLEAN.replace("left", "L").replace("bona_fide", "Live").replace("attack", "FAKE"),
    "empty last column": CLEAN.replace("\n", ",\n"),
}


@pytest.fixture
def save(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "m.csv").write_bytes(text.encode(encoding))
        return tmp_path / "m.csv"

    return write


def test_a_clean_manifest(save, tmp_path):
    rows = read_manifest(save(CLEAN))
    assert rows["subject"].tolist() == ["007", "NA"]
    assert rows["gaze_deg"].tolist() == [-10.5, 20]
    assert rows["path"][0] == str(tmp_path / "a" / "1.png") and rows["Mood"][0] == "NA"


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_like_the_clean_file(save, variant):
    pd.testing.assert_frame_equal(read_manifest(save(VARIANTS[variant])), read_manifest(save(CLEAN)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "It is empty"),
        ("file,subject\n1.png,1", "columns path and subject"),
        ("path,subject\n", "no rows"),
        ("path,subject,Subject\n1,2,3", "more than one column named subject"),
        ("path,subject,gaze_deg\n1.png,1,10,5", "row 2: more cells"),
        ('path,subject\n"1.png,1\n2.png,2\n', "Cannot read"),
        ("path,subject,iris_cx\n1.png,1,5", "lacks iris_cy"),
        (
            "path,subject,label,gaze_deg\n1.png,,maybe,0\n\n2.png,2,live,x",
            r"(?s)row 2: subj.*'maybe'.*row 4: gaze_deg 'x'",
        ),
    ],
)
def test_faults_are_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read_manifest(save(text))


def test_another_encoding_is_named(save):
    with pytest.raises(InputError, match="UTF-8"):
        read_manifest(save(CLEAN, "cp1252"))


def test_limits(save, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="limit"):
        read_manifest(save(CLEAN))
    Image.new("1", (9000, 8000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="limit"):
        images.load_image(tmp_path / "huge.png")


@given(st.text("=+-@'\",;a1", min_size=1, max_size=6))
def test_written_text_comes_back_and_is_no_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    tables.write_table(pd.DataFrame({"a": [text], "b": [-1.5]}), path)
    assert tables.read_table(path, ["a", "b"]).to_numpy().tolist() == [[text, "-1.5"]]
    assert pd.read_csv(path, dtype=str)["a"][0][0] not in "=+-@"


@pytest.mark.parametrize(
    "text",
    [
        "label,score\n1,0.9\n0,0.2",
        "Run 3\nScore;Label\n0,9;Spoof\n0,2;genuine",
        "label,score\ngenuine,.9\nimpostor,2e-1",
    ],
)
def test_score_files(save, text):
    scores = read_scores(save(text))
    assert (scores.positive.tolist(), scores.negative.tolist()) == ([0.9], [0.2])


def test_an_unknown_score_label_is_named(save):
    with pytest.raises(InputError, match="row 3: unknown label 'perhaps'"):
        read_scores(save("label,score\n1,0.5\nperhaps,0.2"))


GREY = np.add.outer(np.arange(0, 120, 5), np.arange(0, 128, 4)).astype(np.uint8)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *((kind, "L") for kind in ("BMP", "PNG", "JPEG", "TIFF", "PPM")),
        *(("PNG", mode) for mode in ("RGB", "RGBA", "P", "LA")),
        *((kind, "16 bits") for kind in ("PNG", "TIFF", "PPM")),
    ],
)
def test_image_formats_under_a_wrong_extension(tmp_path, kind, mode):
    image = Image.fromarray(GREY.astype(np.uint16) * 257) if mode == "16 bits" else Image.fromarray(GREY).convert(mode)
    image.save(tmp_path / "œil 1.jpg", kind)
    assert np.abs(images.load_image(tmp_path / "œil 1.jpg") - GREY.astype(int)).max() <= 4 * (kind == "JPEG")


def test_exif_rotation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREY)).save(tmp_path / "turned.png", exif=exif)
    assert (images.load_image(tmp_path / "turned.png") == GREY).all()
