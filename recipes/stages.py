"""One resumable stage of training, on a network that a recipe builds or carries over."""

from collections.abc import Callable
from pathlib import Path

from treewise import TrainSettings, Tree
from treewise.nn.runtime import keep_freed_memory
from treewise.rnng.network import RNNG
from treewise.training.corpus import Corpus
from treewise.training.folder import describe_run
from treewise.training.jobs import Job, plan_job, run_jobs
from treewise.training.presets import Plan, make_plan
from treewise.training.tasks import RNNGTask


def train_stage(
    folder: Path,
    settings: TrainSettings,
    build: Callable[[Plan], RNNG],
    trees: list[Tree],
    dev: list[Tree],
    task: Callable[..., RNNGTask] = RNNGTask,
) -> None:
    """Train the part at `folder`, such as WORK/students/parser."""
    plan, corpora = make_plan(folder.name, settings), (Corpus(trees, []), Corpus(dev, []))
    card = describe_run({"train": corpora[0].describe(), "dev": corpora[1].describe()}, {})

    def prepare(job: Job) -> RNNGTask:
        return task(build(plan), *corpora, job.storer(card))

    keep_freed_memory()
    job = plan_job(folder.parent, folder.name, plan.regimen, settings, {}, resume=True, quiet=False)
    run_jobs([job], prepare, quiet=False)
