"""A wheel holds every file of the package, and the version is the same wherever it is given."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_a_wheel_holds_every_file_of_the_package(tmp_path):
    files = {
        path.relative_to(ROOT / "src").as_posix()
        for path in (ROOT / "src/treewise").rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in files:  # empty stand-ins, as the weights would be slow to compress
        (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "src" / name).touch()
    for name in ("pyproject.toml", PROJECT["readme"], *PROJECT["license-files"]):
        shutil.copy(ROOT / name, tmp_path)

    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True)

    with ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
    assert "treewise/models/en/parser/weights.safetensors" in files


def test_the_citation_and_the_changelog_give_the_projects_version():
    cited = re.search(r"(?m)^version: (.+)", (ROOT / "CITATION.cff").read_text("utf-8"))
    newest = re.search(r"(?m)^## (\d\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"))
    assert cited[1] == newest[1] == PROJECT["version"]
