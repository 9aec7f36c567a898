"""Programs written against a release's names and flags must keep working."""

import treewise
from tests.released import interface


def test_nothing_pinned_is_removed_or_changed():
    lost = "\n".join(sorted(interface.pinned() - interface.current()))
    assert not lost, f"users rely on these, which are gone or changed; put them back:\n{lost}"


def test_everything_public_is_pinned():
    new = "\n".join(sorted(interface.current() - interface.pinned()))
    assert not new, f"these are new; to promise them for good, run `{interface.ADD}`:\n{new}"


def test_adding_to_the_pin_cannot_hide_a_break(tmp_path, monkeypatch):
    monkeypatch.setattr(interface, "PIN", tmp_path / "interface.txt")
    interface.PIN.write_text("")
    interface.add_new()

    def load(model=None, *, device="cuda", licence): ...

    monkeypatch.setitem(vars(treewise), "load", load)
    assert "load(licence): keyword-only" in interface.add_new()
    assert interface.pinned() - interface.current() >= {
        "load: function",
        "load(parser): keyword-only = None",
        "load(device): keyword-only = 'cpu'",
    }
