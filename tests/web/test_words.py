"""With a transformer, Beam and Compare show displayed words in place of tokens."""

from itertools import pairwise

import pytest

import treewise
from tests.web.client import ask, serving
from tests.web.page import choose, texts, visit
from tests.web.test_routes import extends

WITH, WITHOUT = "the dog sees, the cats didn't.", "the dog sees the cats didn't."


@pytest.fixture(scope="module")
def transformers(with_backbone, causal):
    """A server, and its models by name."""
    plain = treewise.load(f"hf:{causal}")
    with serving(with_backbone, plain) as server:
        yield server, {"backboned": with_backbone, "hf:tiny": plain}


@pytest.mark.parametrize("name", ["backboned", "hf:tiny"])
def test_beam_and_compare_show_displayed_words(name, page, transformers):
    server, models = transformers
    expected = [own.words for own in models[name].surprisal([WITH, WITHOUT])]
    visit(page, server, model=name, view="compare", text=WITH, other=WITHOUT)
    pairs = [word for pair in zip(*expected, strict=True) for word in pair]
    assert texts(page, "#pairs .word") == [word.text for word in pairs]
    shown = [*map(float, texts(page, ".token .number"))]
    assert shown == pytest.approx([word.surprisal for word in pairs], abs=0.051)
    assert texts(page, "#pairs .difference")[:2] == ["0.0", "0.0"]

    choose(page, "Beam")
    assert texts(page, "#surprisals .word") == WITH.split()
    page.locator("#surprisals li").nth(2).click()
    assert texts(page, ".caption")[0].startswith("Word 3 of 6: “sees,”")
    if name == "backboned":
        leader = " ".join(texts(page, "#analyses li:first-child .word"))
        assert leader == "the dog sees ,"


def test_own_tokens_are_merged_as_the_transformer_reads_them(page, transformers):
    server, _ = transformers
    typed = ask(server, "surprisal", WITH).body["words"]
    visit(page, server, view="beam", text="the dog sees , the cats did n't .", input="tokens")
    assert texts(page, "#surprisals .word") == ["the", "dog", "sees ,", "the", "cats", "did n't ."]
    shown = [*map(float, texts(page, "#surprisals .number"))]
    assert shown == pytest.approx([word["surprisal"] for word in typed], abs=0.051)


def test_an_analysis_continues_one_of_the_previous_word(transformers):
    words = ask(transformers[0], "surprisal", WITH, action_beam=50).body["words"]
    for earlier, word in pairwise(words):
        for analysis in word["analyses"]:
            extended = [k for k, own in enumerate(earlier["analyses"]) if extends(analysis, own)]
            assert [analysis["continues"]] == extended
        assert word["leader_changed"] == (word["analyses"][0]["continues"] != 0)
