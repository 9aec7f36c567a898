"""`python -m treewise.compiling` builds and caches all the compiled code, so that no job waits."""

import tempfile

import treewise


def compile_everything() -> None:
    """Do a little of each kind of work."""
    model, text = treewise.load(), "It rains."
    tree = model.parse(text)[0].tree
    assert tree is not None
    model.surprisal(text, measures="all")
    model.surprisal(text, beam=treewise.BeamConfig(action_beam=10))
    with tempfile.TemporaryDirectory() as folder:
        settings, dev = treewise.TrainSettings(hidden=4, epochs=1), model.parse("It snows.")[0].tree
        assert dev is not None
        treewise.train_lm([tree], dev=[dev], output=folder, settings=settings, quiet=True)


if __name__ == "__main__":
    compile_everything()
