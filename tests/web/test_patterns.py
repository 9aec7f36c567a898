"""The tree view marks a pattern's matches."""

import treewise
from tests.web.client import ask, refusal
from tests.web.page import choose, settle, status, texts, visit

TEXT = "The dog saw the dog in the <b>."


def search(page, pattern):
    page.get_by_label("Pattern").fill(pattern)
    page.keyboard.press("Enter")
    settle(page)


def marked(page):
    """Return the place of each marked label among the picture's texts."""
    script = "all => all.flatMap((e, k) => (e.previousElementSibling?.matches('.match') ? k : []))"
    return page.locator(".picture text").evaluate_all(script)


def places(tree, nodes):
    in_order = [own for node in tree.subtrees() for own in [node, *[None] * bool(node.word)]]
    return [k for k, own in enumerate(in_order) if any(own is node for node in nodes)]


def test_matches_are_marked_and_listed(page, server, english):
    [parse] = english.parse([TEXT], input="tokens")
    visit(page, server, text=TEXT, input="tokens")
    assert (marked(page), texts(page, "#match-count")) == ([], [])
    for pattern in ("NP < DT", "NP , saw", "DT"):  # the second finds one of two like phrases
        expected = [*treewise.search_trees(pattern, parse)]
        search(page, pattern)
        assert marked(page) == places(parse.tree, [match.node for match in expected]) != []
        words = [" ".join(TEXT.split()[match.start : match.end]) for match in expected]
        assert texts(page, "#matches .word") == words
    page.reload()
    settle(page)
    assert (texts(page, "#match-count"), len(marked(page))) == (["3 matches"], 3)
    search(page, " ")
    assert (marked(page), texts(page, "#match-count")) == ([], [])


def test_function_tags_are_added_for_a_pattern_that_names_one(page, server):
    visit(page, server, text="The dog saw a cat.", pattern="NP-SBJ")
    assert texts(page, "#matches li") == ["NP-SBJ The dog"]
    visit(page, server, model="zh", text="我们看书。", pattern="NP-SBJ")
    assert status(page) == "function tags are only for English, and this model is for Chinese"


def test_a_pattern_that_is_bad_or_finds_nothing(page, server, caplog):
    visit(page, server, text="It rains.", pattern='"<img src=x>"')
    assert texts(page, "#match-count") == ["No matches"]
    assert "this tree has no" in status(page)
    assert "<img src=x>" in status(page)
    assert not caplog.records
    search(page, "NP < (DT --x; --y")
    assert status(page).startswith("bad pattern")
    assert "NP < (DT --x; --y\n" in status(page)
    choose(page, "Actions")  # which has no use for it
    assert status(page) == ""
    assert "pattern has 2,001" in refusal(ask(server, "parse", "a", pattern="N" * 2001), 413)
