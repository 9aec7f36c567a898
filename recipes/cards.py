"""What the bundled parts' cards say of their training texts, credits, terms and limits."""

import csv
from pathlib import Path
from typing import Any

_CC = "https://creativecommons.org/licenses"
_MIT = "MIT, https://opensource.org/license/mit"
_APACHE = "Apache 2.0, https://www.apache.org/licenses/LICENSE-2.0"
_MCTB = (
    "Yang, Cui, Ning, Wu and Zhang 2022, and their annotators. Copyright (c) 2022 ys. "
    f"github.com/ringos/multi-domain-parsing-analysis ({_MIT})"
)
_TATOEBA = f"tatoeba: the contributors to tatoeba.org (CC BY 2.0 FR, {_CC}/by/2.0/fr/)"
CREDITS = {
    "en": [
        f"mctb-en: {_MCTB}",
        "masc: the Manually Annotated Sub-Corpus of the American National Corpus "
        f"(CC BY 3.0 US, {_CC}/by/3.0/us/)",
        "gum: Zeldes 2017 and the annotators named at github.com/amir-zeldes/gum; its trees are "
        f"parser output from gold tags (CC BY 4.0, {_CC}/by/4.0/; texts CC BY or CC BY-SA)",
        f"craft: the Colorado Richly Annotated Full-Text corpus (CC BY 3.0, {_CC}/by/3.0/)",
        f"fiction: novels in the public domain, chosen for LitBank (CC BY 4.0, {_CC}/by/4.0/)",
        "speeches: in the public domain, from github.com/stdlib-js/datasets-sotu",
        "wikipedia, simple-wikipedia: the contributors to Wikipedia and Simple English Wikipedia "
        f"(CC BY-SA 3.0, {_CC}/by-sa/3.0/)",
        "oanc: the Open American National Corpus (free for any use, https://anc.org/data/oanc/)",
        f"textbooks: OpenStax College, free at https://openstax.org (CC BY, {_CC}/by/4.0/)",
        "stories: Pratham Books, African Storybook, and the authors named with the titles "
        f"(CC BY, {_CC}/by/4.0/)",
        _TATOEBA,
    ],
    "zh": [
        f"mctb-zh: {_MCTB}",
        "wikipedia: the contributors to Chinese Wikipedia, in part through CMRC 2018 (Cui et al. "
        f"2019) and DRCD (Shao et al. 2018) (CC BY-SA, {_CC}/by-sa/3.0/)",
        f"dialogues: KdConv, Zhou et al. 2020 ({_APACHE})",
        _TATOEBA,
    ],
}
"""Each begins with the names of its texts."""
ENCODERS = {
    "en": f"RoBERTa: Liu et al. 2019 ({_MIT})",
    "zh": f"BERT: Devlin et al. 2019 ({_APACHE})",
}
TREEBANKS = ("mctb-en", "mctb-zh", "masc", "gum", "craft")
GPT2 = f"GPT-2: Radford et al. 2019 ({_MIT})"
DISTILBERT = f"DistilBERT fine-tuned on SST-2: Sanh et al. 2019, Hugging Face ({_APACHE})"
SST = (
    "sst: the Stanford Sentiment Treebank, by Socher, Perelygin, Wu, Chuang, Manning, Ng and Potts "
    "2013, and its annotators (no licence stated, https://nlp.stanford.edu/sentiment/)"
)
TERMS = (
    "Not the code's MIT licence: share the weights with these credits, under CC BY-SA 4.0 "
    f"({_CC}/by-sa/4.0/), as some of their training text is share-alike."
)
SST_TERMS = " The sentiment treebank was published for research, with no licence stated."

_ENGLISH_TREES = " It has no traces or NML, and splits hyphenated words."
_CHINESE_TREES = (
    " Its gold trees are some 3,750 sentences of medicine, law, fiction and product descriptions, "
    "with no news or conversation. Its scores are on the treebank's own words; raw text parses "
    "worse."
)
_CHOSEN = " The dev split also chose its epoch and its reranking weight."
_CALIBRATED = " Its temperature was fitted on that split too."
_LARGE_GENERATOR = (
    "GPT-2 read web text that was never published, so it may have seen your stimuli. The texts "
    "listed here are only those that taught this part its syntax, and of the raw ones it read "
    "only a random sample of the sentences. Most of its trees are model-labelled, by the parser "
    "of en-large, and have that parser's errors. What it generates can be offensive."
)
LIMITS = {
    "en/parser": "It errs most on coordination, the attachment of prepositional phrases, "
    "fragments and garden paths." + _ENGLISH_TREES + _CHOSEN + _CALIBRATED,
    "en-large/parser": "It errs most on coordination, attachment, fragments and garden paths, and "
    "may leave quoted speech with no clause of its own." + _ENGLISH_TREES + _CHOSEN,
    "zh/parser": "It errs most on long sentences of many clauses."
    + _CHINESE_TREES
    + _CHOSEN
    + _CALIBRATED,
    "zh-large/parser": "It errs most on long sentences of many clauses."
    + _CHINESE_TREES
    + " The dev split also chose its epoch.",
    "en/lm": "It reads each sentence by itself. Its text is 30% Wikipedia and 30% novels from "
    "before 1923, and little is conversation. It knows nothing after 2021. Nearly all its trees "
    "are model-labelled, by a small parser, and have that parser's errors.",
    "zh/lm": "It learnt from little text, mostly Wikipedia: enough to rerank, but it has not been "
    "checked against reading times. Nearly all its trees are model-labelled, by zh-large.",
    "en-large/lm": _LARGE_GENERATOR,
    "en-large-top-down/lm": _LARGE_GENERATOR,
    "en/sentiment": "Its teachers learnt from film reviews. It misses irony, idioms, and facts "
    "that are good or bad only to someone who knows the subject, and often finds a plain negated "
    "fact negative. It knows the polarity of about 150 emoji and emoticons, but not their "
    "strength.",
    "en-large/sentiment": "It learnt from film reviews, and from model-labelled negations. It "
    "misses irony, and does not know emoji. A phrase's class depends on the rest of its sentence.",
}


_SPELLINGS = {"Gullivers": "Gulliver's", "Solomons": "Solomon's", "Wallstreet": "Wall Street"}
_SPELLINGS |= {"Ironmills": "Iron Mills", "Nevernever": "Never-Never", "Mcchesney": "McChesney"}
"""The novels' file names have lost these."""


def _names(folder: Path) -> list[str]:
    return sorted(path.stem.removesuffix(".txt") for path in folder.iterdir())


def _title(name: str) -> str:
    words = name.replace("_", " ").title().split()
    return " ".join(_SPELLINGS.get(word, word) for word in words)


def english_texts(data: Path) -> dict[str, Any]:
    with (data / "stories-authors.tsv").open(encoding="utf-8", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        stories = [f"{row['title']}, by {row['author']}" for row in rows]
    novels = (name.partition("_")[2] for name in _names(data / "text/fiction"))
    return {
        "mctb-en": "lines 1 to 750 of dialogue, forum, law, review and literature (unnamed works)",
        "masc": _names(data / "masc"),
        "gum": _names(data / "gum/train"),
        "craft": "up to a fifth of the plain sentences of its training split",
        "fiction": sorted(map(_title, novels)),
        "speeches": "State of the Union addresses, 1930 to 2021",
        "wikipedia": "opening paragraphs of a random sample of articles, about 2018",
        "simple-wikipedia": "opening paragraphs of a random sample of articles, about 2018",
        "oanc": "travel guides, non-fiction, government reports and science essays",
        "textbooks": "U.S. History; Psychology; Introduction to Sociology; Principles of Economics",
        "stories": stories,
        "tatoeba": "short everyday sentences",
    }


CHINESE_TEXTS = {
    "mctb-zh": "lines 1 to 750 of each of its five domains",
    "wikipedia": "paragraphs in simplified and traditional characters",
    "dialogues": "KdConv, on films, music and travel",
    "tatoeba": "short everyday sentences",
}


def card_entries(model: str, part: str, data: Path) -> dict[str, Any]:
    """Return what a bundled part's card has beyond what training wrote."""
    language, tier = model[:2], "large" if "large" in model else "small"
    texts = english_texts(data) if language == "en" else CHINESE_TEXTS
    credits, terms = CREDITS[language], TERMS
    if part == "sentiment":
        raw = {name: own for name, own in texts.items() if name not in TREEBANKS}
        texts = {"sst": "its training split"} | raw
        credits = [SST, *(own for own in credits if not own.startswith(TREEBANKS))]
        credits, terms = [*credits, ENCODERS[language], DISTILBERT], TERMS + SST_TERMS
    elif tier == "large" and part == "parser":
        texts = {name: own for name, own in texts.items() if name in TREEBANKS}
        credits = [*(own for own in credits if own.startswith(TREEBANKS)), ENCODERS[language]]
    elif tier == "large":
        use = "It is behind the raw text's model-labelled trees"
        credits = [*credits, GPT2, f"{ENCODERS[language]}. {use}"]
    else:
        use = "It gave the first word vectors, and is behind the raw text's model-labelled trees"
        credits = [*credits, f"{ENCODERS[language]}. {use}"]
    return {
        "command": f"python recipes/build.py DATA WORK --steps {tier}",
        "texts": texts,
        "credits": credits,
        "terms": terms,
        "limits": LIMITS[f"{model}/{part}"],
    }
