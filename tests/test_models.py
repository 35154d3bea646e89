import copy
import re
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import torchvision
from pytorch_grad_cam import ScoreCAM

from irislab import models
from irislab.explain import score_cam
from irislab.losses import pbs_loss
from irislab.models import weights


@pytest.mark.parametrize("size", [(224, 224), (64, 96)])
@pytest.mark.parametrize("name", models.DETECTORS)
def test_detector_outputs(name, size):
    model = models.DETECTORS[name](pretrained=False)
    with torch.autocast("cpu", torch.bfloat16, enabled=size[0] == 64):
        output = model(torch.randn(2, 3, *size))
    assert output.logit.shape == (2,) and output.logit.dtype == torch.float32
    assert output.map is None if name == "DenseNet" else output.map.shape == (2, 14, 14)
    assert sum(p.numel() for p in model.features.parameters()) == 1_429_632
    pbs_loss(output, torch.tensor([True, False])).backward()
    assert all(p.grad is not None for p in model.parameters())


@pytest.mark.parametrize("name", models.RECOGNISERS)
def test_recognisers_have_a_new_head(name):
    assert models.recogniser(name, 7, pretrained=False).train()(torch.randn(2, 3, 64, 64)).shape == (2, 7)


def test_the_loss_by_hand():
    output = models.PadOutput(torch.tensor([0.0]), torch.full((1, 14, 14), 0.25))
    assert pbs_loss(output, torch.tensor([1])) == pytest.approx(0.2 * 0.75**2 / 2 + 0.8 * np.log(2))
    assert pbs_loss(output._replace(map=None), torch.tensor([0])) == pytest.approx(np.log(2))


@pytest.mark.parametrize("name", weights.SOURCES)
def test_missing_weights_say_which_file_goes_where(name, tmp_path, monkeypatch):
    monkeypatch.setenv("IRISLAB_WEIGHTS", str(tmp_path))
    monkeypatch.setattr(weights, "hf_hub_download", Mock(side_effect=OSError("offline")))
    monkeypatch.setattr(torch.hub, "load_state_dict_from_url", Mock(side_effect=OSError("offline")))
    source = weights.SOURCES[name]
    with pytest.raises(
        models.WeightsUnavailable, match=re.escape(f"{source.url} and save it as {tmp_path / source.file}")
    ):
        models.APBS() if name == "DenseNet121" else models.recogniser(name, 3)


def test_a_file_in_the_weights_folder_is_used_and_named(tmp_path, monkeypatch):
    monkeypatch.setenv("IRISLAB_WEIGHTS", str(tmp_path))
    published, file = weights.checksum("GoogLeNet"), tmp_path / weights.SOURCES["GoogLeNet"].file
    state = torchvision.models.googlenet(init_weights=False).state_dict()
    torch.save(state, file)
    assert torch.equal(models.recogniser("GoogLeNet", 3).conv1.conv.weight, state["conv1.conv.weight"])
    assert weights.checksum("GoogLeNet") != published
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(models.WeightsUnavailable, match="could not be read"):
        models.recogniser("GoogLeNet", 3)


def test_cached_weights_need_no_network(monkeypatch):
    first = models.PBS().features.conv0.weight
    download = Mock(wraps=weights.hf_hub_download)
    monkeypatch.setattr(weights, "hf_hub_download", download)
    assert torch.equal(models.PBS().features.conv0.weight, first)
    assert [call.kwargs for call in download.call_args_list] == [{"local_files_only": True}]


@pytest.mark.parametrize(("target", "sign"), [("attack", 1), ("bona_fide", -1)])
def test_score_cam_agrees_with_grad_cam(target, sign, monkeypatch):
    monkeypatch.setenv("IRISLAB_PRECISION", "float32")
    torch.manual_seed(0)
    model, image = models.DenseNetPAD().eval(), torch.randn(1, 3, 64, 64)
    model.decide.weight.data *= 30  # so that the channels' weights differ, and the two classes with them
    model.cam_layer.register_forward_hook(lambda _, __, output: output + 1)  # so that neither map is blank
    ours = score_cam(model, image, target)
    model.register_forward_hook(lambda _, __, output: output.logit)
    with torch.no_grad(), ScoreCAM(model, [model.cam_layer]) as cam:
        theirs = cam(image, [lambda logit: sign * logit])
    assert ours.max() > 0.99
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_score_cam_with_dead_channels_leaves_the_model_alone():
    model = models.APBS(pretrained=False).train()
    model.cam_layer.conv.weight.data[:200] = 0
    model.cam_layer.register_forward_hook(lambda *_: None)
    before = copy.deepcopy(model.state_dict())
    maps = score_cam(model, torch.randn(2, 3, 32, 48))
    assert maps.shape == (2, 32, 48) and 0 <= maps.min() <= maps.max() <= 1
    assert all(layer.training for layer in model.modules())
    assert sum(len(layer._forward_hooks) for layer in model.modules()) == 1
    assert all(torch.equal(value, before[name]) for name, value in model.state_dict().items())


SCORE_MANY = """
import numpy as np, psutil
from irislab import hardware, models, training

def batches():
    for count in range(120):
        if count in (20, 119):
            print(psutil.Process().memory_info().rss)
        yield np.zeros((32, 32, 32), np.uint8)

training.predict(models.APBS(pretrained=False), batches(), hardware.detect())
"""


def test_memory_does_not_grow_with_the_number_of_images_scored():
    early, late = map(int, subprocess.check_output([sys.executable, "-c", SCORE_MANY]).split())
    assert late - early < 100e6


def test_a_random_alexnet_passes_its_input_on():
    torch.manual_seed(0)
    network, images = models.recogniser("AlexNet", 52, pretrained=False).eval(), torch.randn(4, 3, 64, 64)
    with torch.no_grad():
        assert network(images).std(dim=0).mean() > 0.01  # torch's own start gives less than 0.001
