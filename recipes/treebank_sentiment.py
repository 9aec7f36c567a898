"""Train a sentiment part on the treebank alone, with leaves from a frozen encoder.

    python recipes/treebank_sentiment.py DATA WORK

It is left in WORK/sentiment/teacher. It teaches both bundled parts, and the large one begins as it.
"""

from arguments import parse_arguments
from languages import ENCODERS

import treewise

if __name__ == "__main__":
    given = parse_arguments(__doc__)
    treewise.train_sentiment(
        given.data / "sst" / "train.txt",
        dev=given.data / "sst" / "dev.txt",
        output=given.work / "sentiment" / "teacher",
        settings=treewise.SentimentSettings(
            encoder=ENCODERS["en"], encoder_layers=11, minutes=given.minutes
        ),
        resume=True,
        device=given.device,
    )
