"""A backbone's outputs for the training sentences, kept on disk so that each is computed once."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from treewise.backend import distributed
from treewise.core.files import replacing, writing
from treewise.core.progress import Progress, say
from treewise.pretrained.backbone import Backbone
from treewise.store.errors import reporting_damage

_FILE_SENTENCES = 250


class BackboneCache:
    """Records in half precision, a file for each few sentences. Making it fills in any missing.

    Args:
        parent: The folder to keep them under. What it holds for other data is removed.
    """

    def __init__(
        self, backbone: Backbone, sentences: Sequence[Sequence[str]], parent: Path, quiet: bool
    ) -> None:
        # Sentences of like length share a file, so that little of a batch is padding.
        distinct = sorted(set(map(tuple, sentences)), key=lambda words: (len(words), words))
        name = hashlib.sha256(json.dumps([backbone.to_json(), distinct]).encode()).hexdigest()
        folder, self._dtype = parent / name[:12], backbone.dtype(np.float16)
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            for stale in set(parent.iterdir()) - {folder} if distributed.is_main() else ():
                shutil.rmtree(stale, ignore_errors=True)

        self._places: dict[tuple[str, ...], tuple[Path, int]] = {}
        missing: list[tuple[Path, list[tuple[str, ...]]]] = []
        for start in range(0, len(distinct), _FILE_SENTENCES):
            path, own, size = folder / f"{start}.bin", distinct[start : start + _FILE_SENTENCES], 0
            for words in own:
                self._places[words] = path, size
                size += (len(words) + 1) * self._dtype.itemsize
            mine = start // _FILE_SENTENCES % distributed.world_size() == distributed.rank()
            if mine and not (path.exists() and path.stat().st_size == size):
                missing.append((path, own))

        total, done = sum(len(words) + 1 for _, own in missing for words in own), 0
        if total:
            gigabytes = total * self._dtype.itemsize / 1e9
            say(f"lm: the backbone's outputs will take {gigabytes:.2g} GB in {parent}", quiet)
        with Progress("lm: running the backbone", quiet) as progress:
            for path, own in missing:
                records = np.concatenate(backbone.score(own))
                with replacing(path) as stream:
                    stream.write(records.astype(self._dtype).tobytes())
                progress.update((done := done + len(records)) / total)
        distributed.barrier()

    def read(self, words: Sequence[str]) -> np.ndarray:
        """Return a sentence's records, [words + 1]."""
        path, offset = self._places[tuple(words)]
        with reporting_damage(path):
            return np.fromfile(path, self._dtype, count=len(words) + 1, offset=offset)
