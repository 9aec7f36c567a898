"""The phrase that weighed most."""

import csv

import pytest

import treewise
from treewise import PhraseSentiment, Sentiment, Tree
from treewise.sentiment.key_phrase import as_quoted, find_key_phrase

HEADER = {"text": "", "status": "ok", "source": "", "line": 1}
ROWS = {
    "n": (0.1, 0.7, 0.1, 0.1, 0.0),
    "o": (0.0, 0.1, 0.8, 0.1, 0.0),
    "faint": (0.0, 0.2, 0.3, 0.4, 0.1),
    "p": (0.0, 0.0, 0.2, 0.7, 0.1),
    "P": (0.0, 0.0, 0.1, 0.2, 0.7),
}


def key_text(brackets, classes):
    """Each label names its node's probabilities."""
    tree, unused = Tree.from_string(brackets), {"start": 0, "end": 0, "label": "", "name": ""}
    phrases = tuple(
        PhraseSentiment(text=" ".join(node.leaves()), probabilities=ROWS[node.label], **unused)
        for node in tree.subtrees()
    )
    fields = {"classes": tuple(classes), "probabilities": ROWS[tree.label], "phrases": phrases}
    return find_key_phrase(Sentiment(tree=tree, **HEADER, **fields)).text


@pytest.mark.parametrize(
    ("brackets", "classes", "expected"),
    [
        ("(p good)", "01234", "good"),
        ("(n (n NOT) (p happy))", "01234", "NOT happy"),
        ("(n (n (n No) (o one)) (p smiled))", "01234", "No one smiled"),
        ("(n (o I) (n (p liked) (n nothing)))", "01234", "liked nothing"),
        ("(n (o it) (n (n (o does) (n n't)) (o work)))", "01234", "does n't work"),
        ("(n (o (o the) (o soup)) (n (n (o not) (p good)) (o today)))", "01234", "not good"),
        ("(p (n (n slow) (o but)) (p (o quite) (P superb)))", "01234", "superb"),
        ("(p (p fine) (P superb))", "01234", "superb"),
        ("(p (p fine) (P superb))", "abcde", "fine"),
        ("(P (faint cheap) (faint quick))", "01234", "cheap quick"),
        ("(n (n nt) (o work))", "01234", "nt work"),
        ("(p (p fine) (P !))", "01234", "fine"),
        ("(n (o again) (n ,))", "01234", "again ,"),
        ("(n (o again) (n :/))", "01234", ":/"),
        ("(o (o the) (o soup))", "01234", "the soup"),
    ],
)
def test_the_way_down_stops_where_the_class_arises(brackets, classes, expected):
    assert key_text(brackets, classes) == expected


@pytest.mark.parametrize(
    ("text", "brackets", "expected"),
    [
        ("Yes it's great", "(o (o Yes) (o (o it) (KEY (o 's) (o great))))", "it's great"),
        ("it 's great", "(o (o it) (KEY (o 's) (o great)))", "it 's great"),
        ("it won’t go", "(o (o it) (o (o wo) (KEY (o n’t) (o go))))", "won’t go"),
        ("I dont care", "(o (o I) (o (o do) (KEY (o nt) (o care))))", "dont care"),
        ("so ill-made", "(o (o so) (o (KEY ill) (o (o -) (o made))))", "ill-made"),
        ("Old, but good!", "(o (o Old) (KEY (o ,) (o (o but) (o (o good) (o !)))))", "but good!"),
        ("Lovely, thanks", "(o (KEY (o Lovely) (o ,)) (o thanks))", "Lovely"),
        ("Late :( again", "(o (o Late) (KEY (o :-LRB-) (o again)))", ":( again"),
        ("旧，但好", "(o (o 旧) (KEY (o ，) (o (o 但) (o 好))))", "但好"),
        ("...", "(KEY ...)", "..."),
    ],
)
def test_the_phrase_is_one_that_a_reader_would_quote(text, brackets, expected):
    tree, spans, end = Tree.from_string(brackets), {}, 0
    for leaf in (node for node in tree.subtrees() if node.word):
        start = text.index(word := leaf.word.replace("-LRB-", "("), end)
        spans[id(leaf)] = start, (end := start + len(word))
    phrases = []
    for node in tree.subtrees():
        own = [spans[id(leaf)] for leaf in node.subtrees() if leaf.word]
        place = {"text": text[own[0][0] : own[-1][1]], "start": own[0][0], "end": own[-1][1]}
        phrases.append(PhraseSentiment(**place, label=node.label, name="", probabilities=()))
    result = Sentiment(**HEADER | {"text": text}, classes=(), tree=tree, phrases=tuple(phrases))
    found = as_quoted(result, next(own for own in phrases if own.label == "KEY"))
    assert found.text == text[found.start : found.end] == expected


def test_a_table_gets_the_phrase_as_spelt_and_its_class(tmp_path, run):
    text = "We came at six. The soup was  WONDERFUL."
    (path := tmp_path / "in.csv").write_text(f"key_phrase,text\nmine,{text}\nempty,\n")
    status, out, _ = run("sentiment", path, "--column", "text", "--key-phrase")
    header, scored, empty = csv.reader(out.splitlines())
    assert (status, header[-2:]) == (3, ["key_phrase_2", "key_phrase_sentiment"])
    assert (scored[-2] in text, "WONDERFUL" in scored[-2], "six" in scored[-2]) == (1, 1, 0)
    assert "positive" in scored[-1].lower()
    assert empty[-2:] == ["NA", "NA"]
    assert treewise.sentiment_table(treewise.load(), path).columns == tuple(header[2:-2])


def test_the_flag_needs_a_table(run):
    status, _, err = run("sentiment", "--text", "Good.", "--key-phrase")
    assert (bool(status), "--input table" in err) == (True, True)
