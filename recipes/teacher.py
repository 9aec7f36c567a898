"""Train the English teacher: a parser that reads through a pretrained encoder.

    python recipes/teacher.py DATA WORK

The encoder stays frozen: on two cores, fine-tuning it afterwards doubled the time and gained
nothing. The teacher is left in WORK/teacher. Repeat the command to resume a stopped run.
"""

from arguments import parse_arguments
from treebanks import Treebanks

import treewise

SETTINGS = treewise.TrainSettings(encoder="FacebookAI/roberta-base", epochs=6)

if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    banks, folder = Treebanks(arguments.data), arguments.work / "teacher"
    treewise.train_parser(
        banks.general(), dev=banks.dev, output=folder, settings=SETTINGS, resume=True
    )
    print(treewise.evaluate_parser(treewise.load(folder), arguments.data / "mctb-en/dev"))
