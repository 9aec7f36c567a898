"""What a released treewise saved must open, say the same, and resume. Never remake the fixtures."""

import json
import shutil
from pathlib import Path

import pytest
import safetensors.torch
import torch

import treewise
from tests.released import stored

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))
STORED = [(name, part) for name, parts in stored.MODELS.items() for part in parts]

pytestmark = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def expected(folder, name, part):
    return json.loads((folder / "expected.json").read_bytes())[f"{name}/{part}"]


def roughly(value):
    """Allow each float the rounding of another processor."""
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [roughly(item) for item in value]
    return pytest.approx(value, rel=1e-4, abs=1e-4) if isinstance(value, float) else value


@pytest.mark.parametrize(("name", "part"), STORED)
def test_a_stored_part_gives_the_same_outputs(folder, name, part):
    assert stored.outputs(folder, name, part) == roughly(expected(folder, name, part))


@pytest.mark.parametrize(("name", "part"), STORED)
def test_every_stored_weight_is_loaded_and_no_other_is_needed(folder, name, part):
    loaded = treewise.load(folder / name).parts.network(part).state_dict()
    saved = safetensors.torch.load_file(folder / name / part / "weights.safetensors")
    torch.testing.assert_close(dict(loaded), saved, rtol=0, atol=0)


@pytest.mark.parametrize("name", ["default", "paper"])
def test_a_stored_parser_and_generator_work_together(folder, name):
    model, text = treewise.load(folder / name), "The dog slept."
    assert model.parse(text, method="rerank", samples=5)[0].status == "ok"
    assert model.perplexity(text, samples=5).perplexity > 1
    assert model.generate(max_words=10)[0].log_prob < 0


@pytest.mark.parametrize("part", stored.PARTS)
def test_a_stored_checkpoint_resumes_to_its_end(folder, part, tmp_path, monkeypatch):
    for name in ("data", "interrupted"):
        shutil.copytree(folder / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    # The second loss is of the batches after the interrupt alone, so starting again cannot match.
    assert stored.resume(part) == pytest.approx(expected(folder, "interrupted", part), abs=2e-3)
