"""Where ImageNet weights come from: a file in the user's weights folder, or else the publisher."""

__lazy_modules__ = ["huggingface_hub", "safetensors.torch", "torch"]  # naming weights needs none of them

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

from irislab.errors import IrislabError
from irislab.storage import cache_dir


class WeightsUnavailable(IrislabError):
    """ImageNet weights were asked for and cannot be had. Nothing starts from random weights instead."""


class Source(NamedTuple):
    file: str  # its name in the weights folder
    checksum: str  # the start of the published file's SHA-256
    repository: str = ""  # on huggingface.co; without one, the file is torchvision's

    @property
    def url(self) -> str:
        if self.repository:
            return f"https://huggingface.co/{self.repository}/resolve/main/model.safetensors"
        return f"https://download.pytorch.org/models/{self.file}"


SOURCES = {
    "DenseNet121": Source("densenet121.safetensors", "c894c6d9", "timm/densenet121.tv_in1k"),
    "ResNet50": Source("resnet50.safetensors", "5d061a3c", "timm/resnet50.tv_in1k"),
    "AlexNet": Source("alexnet-owt-7be5be79.pth", "7be5be79"),
    "GoogLeNet": Source("googlenet-1378be20.pth", "1378be20"),
}


def weights_dir() -> Path:
    """The folder searched before any download. `IRISLAB_WEIGHTS` moves it."""
    return Path(os.environ.get("IRISLAB_WEIGHTS") or cache_dir() / "weights").expanduser()


def checksum(architecture: str) -> str:
    """Names the weights that `load_imagenet` would use, without downloading them."""
    source = SOURCES[architecture]
    own = weights_dir() / source.file
    return _checksum(own) if own.is_file() else source.checksum


def load_imagenet(network: nn.Module, architecture: str) -> None:
    """Fill every parameter of `network`, a torchvision model or the front part of one."""
    source = SOURCES[architecture]
    own = weights_dir() / source.file
    try:
        state = _read(own) if own.is_file() else _download(source)
        # Older files have no batch counters, and some hold parts that we leave out, such as auxiliary heads.
        wanted = [name for name in network.state_dict() if not name.endswith("num_batches_tracked")]
        network.load_state_dict({name: state[name] for name in wanted})
    except Exception as error:  # the two download clients and two file readers share no narrower base class
        cause = re.sub(r"\s+", " ", f"{type(error).__name__}: {error}")[:300]
        raise WeightsUnavailable(
            f"The ImageNet weights of {architecture} could not be {'read' if own.is_file() else 'downloaded'} "
            f"({cause}). Download {source.url} and save it as {own}. IRISLAB_WEIGHTS chooses another folder."
        ) from error


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:8]


def _read(path: Path) -> dict[str, Tensor]:
    return load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)


def _download(source: Source) -> dict[str, Tensor]:
    if not source.repository:
        return torch.hub.load_state_dict_from_url(source.url, map_location="cpu", check_hash=True, weights_only=True)
    try:
        path = Path(hf_hub_download(source.repository, "model.safetensors", local_files_only=True))
    except FileNotFoundError:
        path = Path(hf_hub_download(source.repository, "model.safetensors"))
    if _checksum(path) != source.checksum:
        raise OSError(f"{path} does not have the expected checksum")
    return _read(path)
