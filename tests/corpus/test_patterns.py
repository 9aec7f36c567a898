"""Tregex patterns, against the definitions of their links and against Tregex's own counts."""

import csv
import pickle
import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.patterns import LINKS, nodes_of, spell, ways
from tests.support import CASES, DATA, needs_data, trees
from treewise import ConfigError, Tree, TreewiseError, read_trees
from treewise.corpus.descriptions import Description
from treewise.corpus.nodes import Nodes, unwrapped
from treewise.corpus.patterns import TreePattern, split_named
from treewise.trees.heads import collins_head_index

SENTENCE = (
    "(S (NP (PRP$ Her) (NN dog) (-LRB- -LRB-) (CD 3.5) (-RRB- -RRB-)) (, ,)"
    " (VP (VBD saw) (NP (NP (DT the) (NN dog)) (PP (IN of) (NP (NNP Al) (POS 's))))) (. .))"
)
LABELS = ("NP", "VP", "N", "V", "a", "b")
TREES = trees(words=("a", "b"), labels=LABELS[:2])
with open(CASES / "tregex" / "counts.tsv", encoding="utf-8") as lines:
    COUNTS = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def matched(pattern, tree=SENTENCE):
    nodes = Nodes(unwrapped(Tree.from_string(tree)))
    return [nodes.trees[k] for k in TreePattern(pattern).find(nodes)]


def found(pattern, tree=SENTENCE):
    return [" ".join(node.leaves()) for node in matched(pattern, tree)]


def assert_as_defined(pattern, tree):
    nodes = list(nodes_of(Tree("ROOT", [tree])))
    expected = [k for k, a in enumerate(nodes) if any(True for _ in ways(nodes, a, pattern, {}))]
    assert TreePattern(spell(pattern)).find(Nodes(tree)) == expected, spell(pattern)


@pytest.mark.parametrize("link", LINKS)
@settings(max_examples=10)
@given(tree=TREES)
def test_each_link_follows_its_definition(link, tree):
    for first, second in ("__", "__"), ("__", "a"), ("NP", "N"), ("!N", "VP"):
        assert_as_defined((first, None, ("link", link, (second, None, None))), tree)


def random_node(rng, depth, names):
    description = rng.choice(["__", "__", "__", "!N", "/^(.)/#1%v", *LABELS])
    if names and rng.random() < 0.4:
        description = rng.choice("=~") + rng.choice(names)
    name = rng.choice("xy") if description[0] != "=" and rng.random() < 0.4 else None
    names += [name] if name else []
    return description, name, random_links(rng, depth, names) if depth > 0 else None


def random_links(rng, depth, names):
    kind = rng.choice(["link"] * 5 + ["chain", "children", "!", "?", "&", "&", "|"])
    if kind in "&|" and depth > 0:
        return kind, random_links(rng, depth - 1, names), random_links(rng, depth - 1, names)
    if kind in "!?":
        return kind, random_links(rng, depth, list(names) if kind == "!" else names)
    if kind == "children":
        return kind, [random_node(rng, depth - 2, names) for _ in range(rng.randint(1, 2))]
    if kind == "chain":
        label = rng.choice(["__", *LABELS])
        return kind, rng.choice("<>.,"), label, random_node(rng, depth - 1, names)
    link = rng.choice(rng.choice([LINKS, ["<", ">", "<<", ">>", "..", "$"]]))
    return "link", link, random_node(rng, depth - 1, names)


@settings(max_examples=60)
@given(tree=TREES, seed=st.integers(0, 2**16))
def test_whole_patterns_follow_their_definitions(tree, seed):
    rng = random.Random(seed)
    for _ in range(15):
        assert_as_defined(random_node(rng, rng.randint(1, 3), []), tree)


@cache
def treebank(name):
    return [Nodes(unwrapped(tree)) for tree in read_trees(DATA / name, clean=False)]


@needs_data
@pytest.mark.parametrize("case", COUNTS, ids=lambda case: case["pattern"])
def test_a_count_is_that_of_tregex(case):
    pattern = TreePattern(case["pattern"])
    assert sum(len(pattern.find(nodes)) for nodes in treebank(case["trees"])) == int(case["count"])


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("NP < DT", ["the dog"]),
        ("NP<DT", ["the dog"]),
        ("DT|IN", ["the", "of"]),
        ("DT | IN", ["the", "of"]),
        ("/^D/|IN", ["the", "of"]),
        ("NP [< DT | < POS | < VB]", ["the dog", "Al 's"]),
        ("NP < POS | < DT < PP", ["Al 's"]),
        ("NP < POS | PP < IN", ["of Al 's", "Al 's"]),
        ("NP < (DT | POS)", ["the dog", "Al 's"]),
        ("NP < (PP < (IN < of))", ["the dog of Al 's"]),
        ("(NP < NN) < DT", ["the dog"]),
        ("NP\n\t< DT", ["the dog"]),
        ("the . dog", ["the"]),
        ("/^VB/", ["saw"]),
        ('"PRP$"', ["Her"]),
        ('i@"her"', ["Her"]),
        ("/^(?i:her)$/", ["Her"]),
        (r"/^\Q3.5\E$/", ["3.5"]),
        (r"/^[a-z&&[^t]]\p{Lower}{2}$/", ["dog", "saw", "dog"]),
        ('","', [","]),
        ("/,/", [",", ","]),
        ('CD < "3.5"', ["3.5"]),
        ("CD < 3.5", ["3.5"]),
        ("POS < 's", ["'s"]),
        ('"("', ["-LRB-"]),
        (r"/\(/", ["-LRB-"]),
        ("-RRB-", ["-RRB-"]),
        ("/^-[LR]RB-$/ !< __", ["-LRB-", "-RRB-"]),
        ("/LRB/ < /LRB/", ["-LRB-"]),
        ("/^[A-Z-]+$/ !< __", []),
        ("-RRB- < -RRB-", ["-RRB-"]),
        ("NN $+ -LRB- > (NP <-RRB-)", ["dog"]),
        ("NP <-NN", ["the dog"]),
        ("DT : POS", ["the"]),
        ("DT : MD", []),
        ("NP < NN=n : (=n , the)", ["the dog"]),
        ("NP=n << (NNP !>> (PP >> =n))", ["Al 's"]),
        ("/^[a-z]/=w .. ~w", ["dog"]),
        ("NP <<# (NN < dog) > VP", ["the dog of Al 's"]),
        ("VP <+(NP|PP) POS", ["saw the dog of Al 's"]),
        ("VP <+(!PP) POS", []),
    ],
)
def test_what_a_pattern_finds(pattern, words):
    assert found(pattern) == words


@pytest.mark.parametrize(
    ("pattern", "labels"),
    [
        ("NP", "NP-SBJ-1 NP-PRD-TMP=2 NP NP-OB1;{DOG}"),
        ("@NP", "NP-SBJ-1 NP-PRD-TMP=2 NP NP-OB1;{DOG}"),
        ("NP-SBJ", "NP-SBJ-1"),
        ("NP-TMP", "NP-PRD-TMP=2"),
        ("NP-SBJ-2", ""),
        ("NP-S", ""),
        ("/^NP$/", "NP"),
        ("@/^NP$/ < __=a !< (__ !== =a) < N-D", "NP"),
        ("/-1$/ < __", "NP-SBJ-1"),
        ("N", "N"),
        ("@N", "N N-D"),
        ("well", ""),
        ("-NONE- < *", "-NONE-"),
        (r"/-(\d)$/#1%i $ (__ << /^\*T\*-(\d)/#1%i)", "NP-SBJ-1"),
    ],
)
def test_a_name_matches_a_phrase_with_further_tags(pattern, labels):
    tree = (
        "(S (NP-SBJ-1 (-NONE- *)) (NP-PRD-TMP=2 (N well-being) (-NONE- *T*-1)) (NP (N-D x))"
        " (NP-OB1;{DOG} *pro*))"
    )
    assert [node.label for node in matched(pattern, tree)] == labels.split()


@pytest.mark.parametrize(
    "tree", ["{}", "( {})", "(TOP {})", "(ROOT (TOP {}))", "( {} (ID a))", "(ROOT {} (N b))"]
)
def test_every_tree_has_one_root(tree):
    for root in ("ROOT", "TOP", "_ROOT_", "/^ROOT$/", "/^TOP$/", "(__ !> __)"):
        assert len(found(root, tree.format("(S (N a))"))) == 1
        assert found(f"S > {root}", tree.format("(S (N a))")) == ["a"]
    assert found("/P$/|ID", tree.format("(S (N a))")) == []


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("NP DT JJ NN", 2),
        ("NP-SBJ NP , NP", 0),
        ("NP NNP POS", 1),
        ("NP NN CC NN", 0),
        ("NP NN , CC NN", 3),
        ("NML JJ NN JJ", 1),
        ("S NP-SBJ VP .", 1),
        ("VP MD VP", 0),
        ("PP IN IN NP", 1),
        ("UCP NN CC JJ", 2),
        ("CAPTION NP S", 0),
    ],
)
def test_heads_are_those_of_collins(phrase, head):
    label, *children = phrase.split()
    assert collins_head_index(label, children) == head


def test_a_node_is_not_taken_for_an_equal_one():
    assert len(found("X >>, S", "(S (X (T a)) (X (T a)))")) == 1


@pytest.mark.parametrize(
    ("link", "most"), [("N .. (", 1), ("N={new} .. (N $-- ={new} .. ", 31)], ids=["plain", "named"]
)
def test_chained_links_do_not_multiply_the_work(link, most, monkeypatch):
    tried, select = [], Description.select
    monkeypatch.setattr(Description, "select", lambda *given: tried.append(1) or select(*given))
    chain = "".join(link.format(new=f"n{k}") + "(" * (most > 1) for k in range(8))
    assert found(chain + "UH" + ")" * chain.count("("), "(S" + " (N a)" * 30 + ")") == []
    assert len(tried) <= 17 * most * most


@pytest.mark.parametrize(
    ("pattern", "tags", "traces"),
    [
        *((p, True, False) for p in ("NP-SBJ", "/-SBJ/", "/TMP/", "/^NP-/", "/-(ADV|PRP)$/")),
        *((p, True, False) for p in ("/^S.*-NOM/", "/^NP(?!-SBJ)/", "S !< (NP-OBJ|NN)")),
        *((p, True, False) for p in ("/^S-/", "/^SBAR-/", "/^(NP|PP)-/")),
        *((p, False, True) for p in ("-NONE-", "/NONE/", r"/^\*/", r"/\*T\*/", "*T*-1", "*")),
        *((p, False, True) for p in ("/^WHNP-([0-9]+)$/", r"/^WH.*-\d/", '"*PRO*"')),
        *((p, False, False) for p in ("/^ADV/", "/^PRP/", "/^NP$/", "/P$/", "-LRB-", '"*"')),
        *(
            (p, False, False)
            for p in ("X-RAY", "well-known", r"/^COVID-\d/", "/^[A-Z]+P$/", "NONE")
        ),
    ],
)
def test_what_a_pattern_needs(pattern, tags, traces):
    compiled = TreePattern(pattern)
    assert compiled.needs_function_tags == tags
    if traces:
        with pytest.raises(ConfigError, match="asks for a trace"):
            compiled.refuse_traces()
    else:
        compiled.refuse_traces()


@pytest.mark.parametrize(
    ("pattern", "place", "cause"),
    [
        ("", 1, "ends too soon"),
        ("NP <", 5, "ends too soon"),
        ("NP DT", 4, "cannot be read"),
        ("NP < (DT", 6, "never closed"),
        ("NP < DT)", 8, "closes nothing"),
        ("NP [< DT)", 9, "closes nothing"),
        ('NN < "dog', 6, "never closed"),
        ("/^NP", 1, "never closed"),
        ("NP < /(/", 6, "not a regular expression"),
        ("NP <<<< DT", 4, "cannot be read"),
        ("NP <0 DT", 4, "not a link"),
        ("NP <<2 DT", 4, "not a link"),
        ("PRP$ . NN", 6, '(?s:.*)"PRP\\$"'),
        ("NN < “dog”", 6, "cannot be read"),
        ("NP < NN | NNS", 9, "not clear"),
        ("NP=2", 4, "cannot be read"),
        ("NP < =n", 6, "no node is yet named n"),
        ("NP !< DT=d < ~d", 14, "no node is yet named d"),
        ("/N/#1%v", 4, "no group 1"),
        ("NP#1%v", 3, "one regular expression"),
        ("!/(N)/#1%v", 7, "with no !"),
        ("S <+(/(V)/#1%v) NP", 6, "cannot set a variable"),
        ("S <... { }", 10, "cannot be read"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_place(pattern, place, cause):
    with pytest.raises(ConfigError, match=f"at character {place}: .*{cause}") as error:
        TreePattern(pattern)
    assert f"\n  {pattern}\n  {' ' * (place - 1)}^" in str(error.value)


def test_the_caret_allows_for_wide_characters_and_controls():
    with pytest.raises(ConfigError) as error:
        TreePattern("雨\x1b < (")
    assert str(error.value).endswith("\n  雨\\x1b < (\n" + " " * 11 + "^")


_PIECES = "NP DT dog * __ ( ) [ ] ! ? & | ; : = =n ~n < > << $. .. , <2 <- ' \" / \\ @".split()  # noqa: SIM905
_PIECES += ["<... {", "}", "<+(", "/(N)/", "#1%v", '"NN"', "i@/n/", "NP=n", *"        "]


def test_any_text_is_matched_or_refused():
    rng, accepted = random.Random(0), 0
    for _ in range(5_000):
        try:
            matched(
                "NP=n < " * rng.randint(0, 1) + "".join(rng.choices(_PIECES, k=rng.randrange(6)))
            )
        except ConfigError:
            continue
        accepted += 1
    assert accepted > 100


def test_a_pattern_nested_too_deeply_is_refused():
    assert found("NP < (" * 45 + "DT" + ")" * 45) == []
    for pattern in ("NP < (" * 5000 + "DT" + ")" * 5000, "NP " + "!" * 5000 + "< DT"):
        with pytest.raises(ConfigError, match="too deeply nested"):
            TreePattern(pattern)


def test_a_runaway_regular_expression_is_stopped(monkeypatch):
    monkeypatch.setattr("treewise.corpus.descriptions._SECONDS", 0.01)
    with pytest.raises(TreewiseError, match="takes too long"):
        found("/^(a|aa)+$/", f"(N {'a' * 80}b)")


def test_a_pattern_pickles():
    copy = pickle.loads(pickle.dumps(TreePattern("NP < DT")))
    assert copy.find(Nodes(Tree.from_string("(NP (DT a))"))) == [1]


def test_named_patterns():
    assert split_named("--count", ["a=NP < DT", 'b = "x=y"']) == {"a": "NP < DT", "b": ' "x=y"'}
    for arguments, cause in ((["NP < DT"], "write NAME=PATTERN"), (["a=S", "a=NP"], "twice")):
        with pytest.raises(ConfigError, match=cause):
            split_named("--count", arguments)
