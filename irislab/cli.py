"""The `irislab` command."""

import argparse
import sys
from pathlib import Path

import irislab
from irislab.errors import InputError, IrislabError
lazy from irislab import batch, course
lazy from irislab.datasets import check, importers, manifest
lazy from irislab.iriscode.pipeline import with_outlines
lazy from irislab.profiles import load_profile
lazy from irislab.synthetic import export


def main(argv: list[str] | None = None) -> int:
    """The exit status is 0 for success, 1 if the work failed, and 2 if it was refused."""
    options = _parser().parse_args(argv)
    try:
        return options.run(options) or 0
    except (IrislabError, OSError) as error:
        print(f"irislab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("irislab: interrupted. Run the same command again to resume.", file=sys.stderr)
        return 130


def _reproduce(o: argparse.Namespace) -> int:
    if o.timeout is not None and o.timeout < 1:
        raise InputError("--timeout must be at least 1 second.")
    if o.jobs is not None and o.jobs < 1:
        raise InputError("--jobs must be at least 1.")
    return batch.reproduce(
        o.items, o.profile, o.manifest, o.out, o.retrain, o.scheduler, o.parameter, o.timeout, o.jobs
    )


def _check(o: argparse.Namespace) -> int:
    report = check.check([o.manifest])
    print(report)
    return int(bool(report.errors))


def _import(o: argparse.Namespace) -> None:
    _require_new(o.out)
    rows, notes = importers.scan(o.layout, o.root)
    manifest.write_manifest(rows, o.out)
    print(*notes, check.counts(rows), f"Wrote {o.out}.", sep="\n")


def _segment(o: argparse.Namespace) -> None:
    _require_new(o.out)
    rows = with_outlines(manifest.read_manifest(o.manifest))
    manifest.write_manifest(rows, o.out)
    print(f"Wrote {o.out}, with outlines for {manifest.has(rows, *manifest.OUTLINES).sum()} of {len(rows)} images.")


def _synthesize(o: argparse.Namespace) -> None:
    for path in export.export(o.collections, load_profile(o.profile), o.out, o.subjects, not o.no_images):
        print(f"Wrote {path}.")


def _init(o: argparse.Namespace) -> None:
    written, kept = course.lay_out(o.folder)
    print(f"Wrote {len(written)} notebooks to {o.folder}, and left {len(kept)} that were there as they are.")


def _require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold your edits. Remove it, or choose another --out.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("irislab", description="A notebook companion to two iris biometrics papers.")
    parser.add_argument("--version", action="version", version=irislab.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: object, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run)
        return sub

    profile = {"default": "", "metavar": "NAME|FILE", "help": "study (the default), quick, paper, or a TOML file"}
    add = command("reproduce", _reproduce, "Run notebooks, and save their tables and figures.").add_argument
    add("items", nargs="*", metavar="ITEM", help="a notebook's number, or an id such as fang/table2 (default: all)")
    add("--profile", **profile)  # type: ignore[arg-type]
    add("--manifest", type=Path, action="append", default=[], metavar="FILE", help="use your own images; may repeat")
    add("--out", type=Path, metavar="DIR", help="default: figures, or results with --manifest")
    add("--retrain", action="store_true", help="train again even if a run is stored")
    add("--scheduler", default="", metavar="ADDRESS", help="spread the runs over this Dask cluster")
    add("--timeout", type=int, metavar="SECONDS", help="the most that one cell may take")
    add("--jobs", type=int, metavar="N", help="notebooks to run at once (default: 2, or 1 with large data)")
    add("-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")

    add = command("check", _check, "Report a manifest's counts and problems, and the items it supports.").add_argument
    add("manifest", type=Path, metavar="MANIFEST")

    add = command("import", _import, "Write a manifest for a database on your disk.").add_argument
    add("layout", metavar="LAYOUT", help="a database's name (docs/own-data.md), or a pattern like '{subject}/*.png'")
    add("root", type=Path, metavar="ROOT")
    add("--out", type=Path, required=True, metavar="FILE")

    add = command(
        "segment", _segment, "Copy a manifest, adding the pupil and iris outlines that it lacks."
    ).add_argument
    add("manifest", type=Path, metavar="MANIFEST")
    add("--out", type=Path, required=True, metavar="FILE")

    add = command("synthesize", _synthesize, "Write synthetic collections as image files and manifests.").add_argument
    add("collections", nargs="*", metavar="COLLECTION", help="such as synthetic-rig (default: all)")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--profile", **profile)  # type: ignore[arg-type]
    add("--subjects", type=int, metavar="N", help="of synthetic-rig")
    add("--no-images", action="store_true", help="write manifests whose frames are rendered on demand")

    add = command("init", _init, "Copy the notebooks to a folder, keeping any that are there.").add_argument
    add("folder", type=Path, metavar="DIR")
    return parser
