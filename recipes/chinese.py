"""Rebuild the bundled Chinese parser and generator from mctb-zh.

    python recipes/chinese.py DATA WORK

A stopped run resumes when the command is repeated. The result replaces src/treewise/models/zh.
"""

from arguments import parse_arguments
from bundle import bundle, tune_and_score

import treewise
from treewise import TrainSettings

SETTINGS = {
    "parser": TrainSettings(
        tokenizer="chinese", epochs=18, batch_size=32, reader_hidden=160, dropout_ramp=4
    ),
    "lm": TrainSettings(tokenizer="chinese", epochs=10, batch_size=32, hidden=128),
}
CARD = {
    "command": "python recipes/chinese.py DATA WORK",
    "credits": ["mctb-zh: Yang, Cui, Ning, Wu and Zhang 2022"],
    "terms": "MIT, as the treebank is",
}
LIMITS = {
    "parser": "It learnt from 3,750 sentences of medicine, law, web fiction and product "
    "descriptions, in simplified characters: no news and no conversation. Its scores are on the "
    "treebank's own words. Raw text is segmented by jieba, which differs from them on about one "
    "word in eight, and so parses worse. The dev split also chose its epoch and its reranking "
    "weight, and 6 of its 500 sentences are in the training split.",
    "lm": "It learnt from 108,000 words, which is enough to rerank but too few for a study of "
    "reading. Most words of a new text are unknown to it, or rare.",
}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    train, dev = "mctb-zh/train", "mctb-zh/dev"
    for part, learn in (("parser", treewise.train_parser), ("lm", treewise.train_lm)):
        learn(
            arguments.data / train,
            dev=arguments.data / dev,
            output=arguments.work,
            settings=SETTINGS[part],
            resume=True,
        )
    for part, limits in LIMITS.items():
        bundle(arguments.work / part, "zh", [train], dev, CARD | {"limits": limits})
    tune_and_score("zh", arguments.data, dev)
