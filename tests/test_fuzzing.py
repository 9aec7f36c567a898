"""Our own readers, on valid input with pieces changed: only our own errors may come out."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treewise import Tree, TreewiseError, read_trees, score
from treewise.evaluation.formulas import Formula

ODD = [*" \t\r\n\0\x85\xa0\u2028\ufeff中²٣"]
TREES = "<S ID=1>( (S-1 (NP (N a))\n(VP (V f(x)) (-NONE- *))))</S>\n# note\n(3 (2 b) (. )))\n"
PARAMETERS = "# note\nLABELED 1\nCUTOFF_LEN 40\nDELETE_LABEL ''\nQUOTE_LABEL ''\nEQ_LABEL S NP\n"
FORMULA = "[(1;%a%) - (*;%b-c%)] > -1.5e3 & (1 = 2 | .5 < (2;%a%))"
fuzz = settings(max_examples=100)


@st.composite
def changed(draw, text, pieces):
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 5))
        text = text[:start] + draw(st.sampled_from(["", *pieces, *ODD])) + text[end:]
    return text


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "input"


@fuzz
@given(changed(TREES, [*"()()<>#-=|a", "\n(", "(N a)", "</S>"]), st.booleans(), st.booleans())
def test_trees_read_back_or_are_refused(file, text, skip_bad, clean):
    file.write_bytes(text.encode())
    trees = []
    with suppress(TreewiseError):
        trees = read_trees(file, skip_bad=skip_bad, clean=clean)
    assert [Tree.from_string(str(tree)) for tree in trees] == trees
    with suppress(TreewiseError):
        score(file, file, evalb=clean)


@fuzz
@given(changed(PARAMETERS, [*"#-09", "\nEQ_WORD a", "\nDEBUG "]), st.booleans())
def test_parameters_score_or_are_refused(file, text, evalb):
    file.write_bytes(text.encode())
    gold, test = (Tree.from_string(f"(S (NP (N a)) ({tag} '))") for tag in ("POS", "''"))
    with suppress(TreewiseError):
        assert 0 <= score(gold, test, params=file, evalb=evalb).f1 <= 100


@fuzz
@given(changed(FORMULA, [*"()[];%*<>=&|+-.e9", "1e999", "(1;%a%)"]))
def test_formulas_are_true_or_false_or_refused(text):
    with suppress(TreewiseError):
        assert Formula(text).holds(lambda reference: 1.5) in (True, False)
