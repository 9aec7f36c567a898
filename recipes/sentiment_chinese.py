"""Train the sentiment part of zh, after recipes/sentiment_texts.py.

    python recipes/sentiment_chinese.py DATA WORK

Chinese has almost no open labelled text, so a multilingual encoder carries the English labels over.
A classifier on its vectors learns from English and labels Chinese phrases. The part learns from
those, and from the English trees too: the encoder gives a word and its translation like vectors.
"""

import random
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import sentiment_task as task
import torch
from arguments import newest_part, parse_arguments
from languages import ENGLISH
from minilm import MINILMS
from sentiment_task import NEUTRAL, SIDES, Text
from sentiment_texts import named, parsed, stars, table
from sentiment_words import EMOJI, EMOJI_LABELS
from torch import Tensor, nn
from transformers import AutoTokenizer

import treewise
from treewise.backend.batching import in_batches
from treewise.core.files import read_lines
from treewise.lexicon.vocabulary import build_vocabulary
from treewise.pretrained.encoder import PretrainedEncoder
from treewise.recursive.encoder import RecursiveArchitecture
from treewise.text.sentences import read_sentences
from treewise.text.tokens import join_tokens
from treewise.training.settings import Hyperparameters

_SENTENCES = {"dialogues": 7000, "tatoeba-mixed-script": 7000, "wikipedia": 1000}
_ENGLISH = {"restaurants": 5000, "clothing": 2000, "clothing-titles": 5000, "pros-cons": 9000}
_ENGLISH |= {"goemotions": 4000, "facts": 2500, "sst": 4000, "sst-parsed": 0, "vader-tweets": 1000}
_ENGLISH |= {"clothing-praise": 500, "emoji": 0, "emphases": 0}
_CHINESE_WORDS, _ENGLISH_WORDS, _LONGEST_PHRASE = 26_000, 9_000, 6
_FUNCTION_WORDS = {*"我你他她它这那的地得了着过是在有和也都就吗呢吧啊呀个很太真不没"}
_FUNCTION_WORDS |= {"我们", "但是"}
"""The encoder finds some of these, and punctuation, very positive."""
_SHAPE = RecursiveArchitecture(
    composition="tree-lstm", hidden=96, dropout=0.2, output_dropout=0.1, word_dropout=30.0
)
_TRAINING = Hyperparameters(epochs=3, batch_size=96, learning_rate=0.003, optimizer="muon")


class Embedder:
    """Gives a text the mean of its pieces' vectors, and keeps that in a file."""

    def __init__(self, arguments: Namespace) -> None:
        self._path = arguments.work / "sentiment" / "multilingual.pt"
        self._known = torch.load(self._path) if self._path.exists() else {}
        self.tokenizer = AutoTokenizer.from_pretrained(MINILMS["zh"])
        self._encoder = PretrainedEncoder(MINILMS["zh"], 12, False, str)
        self._encoder.speed_up()

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        def embed(batch: list[int]) -> Tensor:
            rows = self.tokenizer.pad({"input_ids": [ids[k] for k in batch]}, return_tensors="pt")
            states = self._encoder.network(**rows)[0].float() * rows["attention_mask"][..., None]
            return nn.functional.normalize(states.sum(1), dim=1).half()

        if new := sorted({*texts} - self._known.keys()):
            ids = self.tokenizer(new, truncation=True, max_length=128)["input_ids"]
            self._known.update(zip(new, in_batches([*map(len, ids)], 1024, embed), strict=True))
            torch.save(self._known, self._path)
        return torch.stack([self._known[text] for text in texts]).float()


def fit_teacher(vectors: Tensor, texts: Sequence[Text]) -> nn.Module:
    targets = np.stack([own.targets()[-1] for own in texts])
    layers = nn.LayerNorm(384), nn.Dropout(0.1), nn.Linear(384, 256), nn.GELU(), nn.Dropout(0.4)
    teacher = nn.Sequential(*layers, nn.Linear(256, len(task.CLASSES)))
    optimizer = torch.optim.AdamW(teacher.parameters(), weight_decay=0.2)
    for step, batch in enumerate(np.random.default_rng(0).integers(len(texts), size=(1500, 128))):
        optimizer.param_groups[0]["lr"] = 0.002 * (1 - step / 1500)
        optimizer.zero_grad()
        task.target_loss(teacher(vectors[batch]), targets[batch]).backward()
        optimizer.step()
    return teacher.eval().requires_grad_(False)


def train_chinese(arguments: Namespace) -> None:
    parser = treewise.load(newest_part("zh/parser", arguments).parent).parts.parser
    conventions, embed = parser().vocabulary.conventions, Embedder(arguments)
    rows, draw = partial(table, arguments.data), random.Random(0)
    torch.manual_seed(0)

    def sentences(lines: Sequence[str], count: int) -> list[str]:
        split = read_sentences(draw.sample(lines, min(count, len(lines))), "lines", conventions)
        clauses = (part for own in split for part in own.text.split("。") if 1 < len(part) < 60)
        found = [part + "。" * (part[-1].isalnum() and draw.random() < 0.5) for part in clauses]
        return found[:count]

    raw = sentences([row["text"] for row in rows("zh-restaurants")], 2000)
    for genre, count in _SENTENCES.items():
        lines = {own.strip() for own in read_lines(str(arguments.data / f"text-zh/{genre}.txt.gz"))}
        raw += sentences(sorted(lines - {""}), count)
    chinese = parsed([(text, ()) for text in raw], parser)
    listed = named(row for row in rows("zh-opinion-words", "all") if row["text"].isalpha())
    emoji = [(x, own) for key, own in EMOJI_LABELS.items() for x in (key, *EMOJI[key].split())]
    lexicon = parsed(listed, parser) + parsed(emoji, parser) * 20
    reviews, held_out = (parsed(stars(rows("zh-restaurants", x)), parser) for x in ("train", "dev"))
    english, dev = task.read_sources(arguments.work / "sentiment")
    english = {name: own[: _ENGLISH.get(name)] for name, own in english.items()}

    def spelt(text: Text, start: int = 0, end: int | None = None) -> str:
        return "".join(map(conventions.form, text.tree.words[start:end])).lower()

    known = [x for own in english.values() for x in own[:1500] if len(x.tree.words) < 25]
    typed = [join_tokens(own.tree.words, ENGLISH) for own in known]
    teacher = fit_teacher(embed([*typed, *map(spelt, lexicon[:4000])]), known + lexicon[:4000])
    nodes = [
        (text, node, spelt(text, start, end))
        for text in chinese
        for node, (start, end) in enumerate(text.tree.spans)
        if end - start in (1, len(text.tree.words))
        or (end - start <= _LONGEST_PHRASE and draw.random() < 0.4)
    ]
    for text in chinese:
        text.taught = np.zeros((len(text.tree.spans), len(task.CLASSES)))
    classes = teacher(embed([phrase for *_, phrase in nodes])).softmax(dim=1).numpy()
    for (text, node, phrase), probabilities in zip(nodes, classes, strict=True):
        is_plain = phrase in _FUNCTION_WORDS or not any(map(str.isalpha, phrase))
        text.taught[node] = np.eye(len(task.CLASSES))[NEUTRAL] if is_plain else probabilities
    sure = [
        Text(x.tree, {x.tree.spans[-1]: side})
        for x in chinese
        for side in SIDES
        if x.taught[-1, [*side]].sum() > 0.8
    ]
    facts = [own for own in sure if own.label == NEUTRAL]
    sources = {"chinese": chinese, "zh-opinion-words": lexicon, "zh-restaurants": reviews}
    sources["joined"] = task.long_texts(sure, facts, 2000)

    counts = Counter(conventions.form(w).lower() for x in chinese + lexicon for w in x.tree.words)
    pieces = sorted(embed.tokenizer.get_vocab().items(), key=lambda own: own[1])
    hanzi = [conventions.form(x) for x, _ in pieces if all("一" <= own <= "鿿" for own in x)]
    seen = [word for word, count in counts.most_common() if count > 1]
    words = [*dict.fromkeys([*seen, *hanzi, *counts])][:_CHINESE_WORDS]
    others = Counter(w.lower() for own in english.values() for x in own for w in x.tree.words)
    others = [word for word, _ in others.most_common(_ENGLISH_WORDS) if word not in counts]
    centred = [(found := embed(own)) - found.mean(0) for own in (words, others)]
    vectors = dict(zip(words + others, torch.cat(centred).numpy(), strict=True))
    pairs = Counter({(word, "X"): count for word, count in counts.items()})
    vocabulary = build_vocabulary(pairs, features="affixes", min_count=20, conventions=conventions)
    network = partial(task.with_vectors, _SHAPE, vocabulary, vectors, None)
    polar = [own for own in held_out if 2 not in own.label]
    dev = {"zh-restaurants": polar, "restaurants": dev["restaurants"]}
    task.train("models/wide/zh", network, sources | english, dev, _TRAINING, arguments)
    task.shrink("models/wide/zh", arguments.work / "models/zh", len(words) + 1000, arguments)


if __name__ == "__main__":
    train_chinese(parse_arguments(__doc__))
