"""The words that the English sentiment parts read as others: names, emoji and contractions.

The groups of emoji were written for this project by a language model.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np
import spacy

EMOJI = {
    "😍": "🥰 😘 😚 😙 😗 😻 ❤ ♥ ❣ 💕 💖 💗 💓 💞 💘 💝 💙 💚 💛 💜 🧡 🤍 🫶 <3 :* 🤩 🥳 🎉 "
    "🎊 👏 🙌 💯 🔥 ⭐ 🌟 ✨ 🏆 🥇",
    ":)": "😀 😃 😄 😁 😆 😸 😺 :d =d ^^ 🙂 😊 ☺ 😌 😇 🤗 😉 😜 😛 😝 😋 =) ;) ;d :p ;p :') "
    "👍 👌 ✅ ✔ 🙏 💪 ✌ 🤝 😎 🌹 💐 🌞 🌈",
    "😂": "🤣 😹",
    "🤔": "😐 😶 🤷 😮 😯 😳 👀 :| :o",
    ":(": "🙁 ☹ 😔 😟 😥 😓 😿 🥺 =( ;( 😢 😭 💔 </3 :'( 😞 😕 🫤 🤦 :/ 😒 🙄 😑 -_- >.< >_< "
    "👎 ❌ 🚫 🤒 🤕 😬 😴 🥱 💤 😩 😫 😖 😣 😱 😨 😰 😧 😦",
    "😡": "😠 🤬 👿 😾 💢 🖕 😤 💩 🤮 🤢",
}
EMOJI_LABELS = {"😍": (3, 4), ":)": (3,), "😂": (3,), "🤔": (2,), ":(": (1,), "😡": (0, 1)}
CONTRACTIONS = {"not": "n't nt", "can": "ca", "will": "wo"}
_BEFORE_THINGS = {"the", "a", "an", "in", "on", "at", "from", "near", "last", "next", "this"}
_WORD_AFTER = re.compile(r"(?<![^ ])([A-Za-z]+),? (?=([A-Za-z][a-z]+)\b)")
_GIVEN_NAMES = "Ahmed Aisha Alejandro Kwame Darnell Emily Hiroshi Keisha Mei Olga Priya Rahul Yusuf"
_RARE_NAMES = 12_000


@cache
def spacy_vectors() -> dict[str, np.ndarray]:
    """Return the vectors of spaCy's large English model, with a length of 1, commonest first."""
    vocabulary = spacy.load("en_core_web_lg").vocab
    table = vocabulary.vectors.data
    table = table / np.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-9)
    return {vocabulary.strings[key]: table[row] for key, row in vocabulary.vectors.key2row.items()}


def find_names(lines: Iterable[str], common: Iterable[str]) -> list[str]:
    """Return the words that have a capital within a sentence, and seldom follow *the* or *in*.

    Names too rare for the text are found by their vectors, which are near those of other names.
    """
    lower, capital, thing = Counter[str](), Counter[str](), Counter[str]()
    pairs = Counter(pair for line in lines for pair in _WORD_AFTER.findall(line))
    for (before, word), count in pairs.items():
        (lower if word.islower() else capital)[word.lower()] += count
        thing[word.lower()] += count * (before.lower() in _BEFORE_THINGS)
    named = {x for x, n in capital.items() if n > 1 and lower[x] < n / 8 and thing[x] < n / 4}
    vectors = spacy_vectors()
    rare = [x for x in vectors if x.istitle() and x.isalpha() and not lower[x.lower()]]
    known = np.stack([vectors[name] for name in _GIVEN_NAMES.split()])
    nearness = (np.stack([vectors[word] for word in rare]) @ known.T).max(axis=1)
    named |= {rare[k].lower() for k in np.argsort(-nearness)[:_RARE_NAMES]}
    return sorted(word for word in named - {*common} if len(word) > 2)
