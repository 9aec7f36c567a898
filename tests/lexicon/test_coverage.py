"""How many unknown words a text may have depends on the model's own training data."""

import pytest

from treewise.core.errors import InputError
from treewise.lexicon.coverage import check_coverage
from treewise.lexicon.vocabulary import build_vocabulary
from treewise.text.conventions import Conventions
from treewise.text.sentences import as_sentences


def trained_on(tokens, seen_once):
    words = [f"known{k % 5000}x" for k in range(tokens - seen_once)]
    words += [f"rare{k}x" for k in range(seen_once)]
    return build_vocabulary([(word, "N") for word in words], features="word", min_count=2)


def test_a_language_with_many_word_forms_may_have_many_unknown_words():
    text = [word for k in range(200) for word in (f"known{k}x", f"new{k}x")]
    text = as_sentences([text], "tokens", Conventions())
    check_coverage(trained_on(40_000, seen_once=14_000), text, "in.txt")
    with pytest.raises(InputError, match=r"in\.txt: the model knows too few"):
        check_coverage(trained_on(40_000, seen_once=1_000), text, "in.txt")
