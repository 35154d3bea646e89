"""How each known database lies on disk. Patterns match the end of an image's path, in any letter case."""

from typing import NamedTuple


class Layout(NamedTuple):
    example: str
    pattern: str  # its named groups become columns; `kind` is looked up in KINDS
    database: str
    lists: dict[str, str] | None = None  # file lists that give the split, and the label, of each image
    metadata: str = ""  # a glob for tables that give each image's subject and lens


LENS, PRINTOUT, BOTH = "textured lens", "printout", "lens printout"
# What a word in a path or a table says an image shows. None is bona fide, as clear soft lenses are everywhere.
KINDS: dict[str, str | None] = {
    **dict.fromkeys(["live", "normal", "transparent", "no", "yes"]),
    **dict.fromkeys(["p", "contacts", "colored", "cosmetic"], LENS),
    **dict.fromkeys(["print", "printouts"], PRINTOUT),
    **dict.fromkeys(["contacts+printouts", "printouts+contacts"], BOTH),
}

_CASIA_3 = r"(?P<subject>\d+)/(?P<eye>[LR])/S\d+[LR]\d+"
_NOTRE_DAME = r"(?P<subject>\d{5})d\d+"

LAYOUTS = {
    "livdet-clarkson": Layout(
        "11111111_LG_I1_Live_L_D1_1.JPG, with trainset.csv, testset.csv and unknowntestset.csv",
        r"(?P<subject>\d+)_(?:LG_I\d*|IP)_(?P<kind>live|print|p)\d*_(?P<eye>[LR])_[^/]*",
        "Clarkson",
        lists={"trainset.csv": "train", "testset.csv": "test", "unknowntestset.csv": "test"},
    ),
    "livdet-notre-dame": Layout(
        "04261d2312.tiff, with livdet-train.txt, livdet-test.txt and livdet-unknown_test.txt",
        _NOTRE_DAME,
        "Notre Dame",
        lists={"livdet-train.txt": "train", "livdet-test.txt": "test_known", "livdet-unknown_test.txt": "test_unknown"},
    ),
    "livdet-iiitd-wvu": Layout(
        "Train/Live/9_live.bmp and Test/Printouts/Printer_BW/AN9_Day_2_Outdoor_Real_R_....bmp",
        r"(?P<split>train|test)/(?P<kind>live|contacts|printouts|contacts\+printouts|printouts\+contacts)/(?:printer_\w+/)?"
        r"(?:(?P<subject>[a-z]+\d+)_day_\d+_\w+?_(?P<eye>[LR])_)?[^/]*",
        "IIITD-WVU",
    ),
    "ndcld13": Layout(
        "LG4000/images/04261d1016.tiff, with LG4000/train.csv and LG4000/verification-subject-disjoint.csv",
        r"(?P<sensor>LG4000|AD100)/images/[^/]+",
        "NDCLD13 ({sensor})",
        metadata="*.csv",
    ),
    "ndcld15": Layout(
        "05963d593.tiff, with NDCLD15-with-Segmentation.csv", _NOTRE_DAME, "NDCLD15", metadata="ndcld15*.csv"
    ),
    "iiitd-cli": Layout(
        "Cogent Scanner/1/Colored/20120914164317_L.bmp and Vista Scanner/1/Normal/Left/1.bmp",
        r"(?P<sensor>Cogent|Vista) Scanner/(?P<subject>[^/]+)/(?P<kind>normal|transparent|colored)/"
        r"(?:\d+_)?(?P<eye>left|right|L|R)(?:/[^/]+)?",
        "IIITD-CLI ({sensor})",
    ),
    "casia-v1": Layout("008/2/008_2_4.bmp", r"(?P<subject>\d{3})_(?P<session>\d)_\d+", "CASIA V1"),
    "casia-interval": Layout("001/L/S1001L01.jpg", _CASIA_3, "CASIA Interval"),
    "casia-lamp": Layout("001/L/S2001L01.jpg", _CASIA_3, "CASIA Lamp"),
    "casia-thousand": Layout("000/L/S5000L00.jpg", _CASIA_3, "CASIA Thousand"),
    "iitd": Layout("001/01_L.bmp", r"(?P<subject>\d+)/\d+_(?P<eye>[LR])", "IITD"),
    "mmu1": Layout("1/left/aeval1.bmp", r"(?P<subject>\d+)/(?P<eye>left|right)/[^/]+", "MMU1"),
    # Which of a subject's eyes is 01 is not known, so each eye is a subject of its own.
    "mmu2": Layout("99/990205.bmp", r"\d+/(?P<subject>\d+0[12])\d\d", "MMU2"),
}
