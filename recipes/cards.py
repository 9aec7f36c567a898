"""What the bundled parts' cards say of their training texts, credits and terms."""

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
MINILM = f"all-MiniLM-L6-v2: Wang et al. 2020, and Sentence Transformers ({_APACHE}); fine-tuned"
MULTILINGUAL = f"paraphrase-multilingual-MiniLM-L12-v2: Reimers and Gurevych 2020 ({_APACHE})"
GPT2 = f"GPT-2: Radford et al. 2019 ({_MIT})"
SENTIMENT_ENCODERS = {
    "en-large": [ENCODERS["en"]],
    "en": [ENCODERS["en"], f"Word vectors: en_core_web_lg of spaCy, by Explosion ({_MIT})"],
    "zh": [MULTILINGUAL],
}
_BY = f"CC BY 4.0, {_CC}/by/4.0/"
REVIEWS = {
    "restaurants": f"CEBaB, by Abraham et al. 2022 and their crowd raters ({_BY})",
    "clothing": "Women's E-Commerce Clothing Reviews, by nicapotato and the reviewers (CC0)",
    "pros-cons": f"Ganapathibhotla and Liu 2008, and the reviewers ({_BY})",
    "dynasent": f"Potts et al. 2021, and their crowd raters ({_BY})",
    "goemotions": f"Demszky et al. 2020, and their crowd raters ({_BY})",
    "uci-sentences": f"Kotzias et al. 2015 ({_BY})",
    "vader-tweets": f"Hutto and Gilbert 2014, and their raters ({_MIT})",
    "product-features": f"Hu and Liu 2004; Ding, Liu and Yu 2008 ({_BY})",
    "opinion-words": f"Hu and Liu 2004 ({_BY})",
}
PARSED_REVIEWS = [name for name in REVIEWS if not name.startswith(("pro", "opinion"))]
"""The sets of whole sentences as people typed them."""
CHINESE_REVIEWS = {
    "zh-restaurants": f"ASAP, by Bu et al. 2021 and the reviewers ({_APACHE})",
    "zh-opinion-words": f"NTUSD, by Ku and Chen 2007 ({_MIT})",
}
SST = (
    "sst: the Stanford Sentiment Treebank, by Socher, Perelygin, Wu, Chuang, Manning, Ng and Potts "
    "2013, and its annotators (no licence stated, https://nlp.stanford.edu/sentiment/)"
)
TERMS = (
    "Not the code's MIT licence: share the weights with these credits, under CC BY-SA 4.0 "
    f"({_CC}/by-sa/4.0/), as some of their training text is share-alike."
)
SST_TERMS = " The sentiment treebank was published for research, with no licence stated."
_VECTORS = ", and gave the first word vectors"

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
    """Return the entries of a bundled part's card that follow from its recipe."""
    language, tier = model[:2], "large" if "large" in model else "small"
    texts = english_texts(data) if language == "en" else CHINESE_TEXTS
    credits, terms = CREDITS[language], TERMS
    teacher = f"{ENCODERS[language]}. It is behind the raw text's model-labelled trees"
    if part == "sentiment":
        labelled = REVIEWS | (CHINESE_REVIEWS if language == "zh" else {})
        texts = dict.fromkeys(("sst", *labelled), "some or all of its training split")
        texts["raw text"] = "short plain sentences, model-labelled, and a list of names"
        raw = [own for own in [*CREDITS["en"], *credits] if not own.startswith(TREEBANKS)]
        credits = [SST, *(f"{name}: {own}" for name, own in labelled.items()), *dict.fromkeys(raw)]
        credits, terms = [*credits, *SENTIMENT_ENCODERS[model]], TERMS + SST_TERMS
    elif tier == "large" and part == "parser":
        texts = {name: own for name, own in texts.items() if name in TREEBANKS}
        credits = [*(own for own in credits if own.startswith(TREEBANKS)), ENCODERS[language]]
    elif model == "en":  # the parser is the generator's teacher
        if part == "parser":
            texts |= dict.fromkeys(PARSED_REVIEWS, "some sentences of its training split")
            texts["variants"] = "made by rule from gold and model-labelled trees; counted in train"
        credits = [*credits, *(f"{x}: {REVIEWS[x]}" for x in PARSED_REVIEWS), MINILM, teacher]
    elif part == "parser":
        credits = [*credits, f"{MULTILINGUAL}; cut down and fine-tuned", teacher]
    else:
        credits = [*credits, GPT2, teacher] if tier == "large" else [*credits, teacher + _VECTORS]
    return {
        "command": f"python recipes/build.py DATA WORK --steps {tier}",
        "texts": texts,
        "credits": credits,
        "terms": terms,
    }
