"""New trees made by editing parsed ones, so that a student sees what each edit does to a label.

The rules know nothing of sentiment: the teachers label what they make.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import accumulate

from languages import ENGLISH
from sentiment_emoji import MEANINGS
from sentiment_forest import Node, Nodes, first_nodes, to_nodes

from treewise import Tree

_CONTENT = ("JJ", "RB", "NN", "VB")
_SWAPPED = ("NP", "VP", "ADJP", "PP", "SBAR", "ADVP")
_LONGEST = 60  # in words
_NO_CONTRACTION = {"am", "'m", "'s", "'re", "'ve", "'ll", "'d", "may", "might", "shall"}
_AUXILIARIES = _NO_CONTRACTION | {"is", "are", "was", "were", "can", "could", "will", "would"}
_AUXILIARIES |= {"should", "must"}
_BEFORE_A_VERB = {"have", "has", "had", "do", "does", "did"}  # auxiliaries only there
_WHOLE = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}  # as they are without n't
_DO = {"VBD": "did", "VBZ": "does", "VBP": "do"}
_DEGREES = """very,very,really,so,too,quite,extremely,incredibly,absolutely,totally,utterly,truly,
pretty,rather,fairly,somewhat,slightly,a bit,a little,super,terribly,awfully,highly,surprisingly,
completely,not,not,not very,not so,not too,not that,not exactly,not at all,hardly,barely,less,
far from,anything but,no longer,never""".replace("\n", "").split(",")
_NO_SUBJECTS = (
    *("(NN Nobody)", "(NN Nobody)", "(NN Nothing)", "(NN None)", "(DT No) (NN one)"),
    *("(JJ Few) (NNS people)", "(RB Hardly) (NN anyone)"),
)
_NO_ARTICLES = ("no", "no", "no", "zero", "little", "few", "many", "some")
_TWO_CLAUSES = (
    *["(S (S 0) (, ,) (CC but) (S 1) (. .))"] * 4,
    "(S (S 0) (CC but) (S 1) (. .))",
    "(S (S 0) (, ,) (CC yet) (S 1) (. .))",
    "(S (S 0) (, ,) (CC and) (S 1) (. .))",
    "(S (S 0) (, ,) (SBAR (IN though) (S 1)) (. .))",
    "(S (SBAR (IN Although) (S 0)) (, ,) (S 1) (. .))",
    "(S (SBAR (RB Even) (IN though) (S 0)) (, ,) (S 1) (. .))",
    "(TOP (S (S 0) (. .)) (S (S 1) (. .)))",
)
_ENDINGS = ("(FRAG (X 0) (. .))", "(FRAG (X 0) (. .))", "(FRAG (X 0) (. !))")


@cache
def _template(brackets: str) -> Nodes:
    return to_nodes(Tree.from_string(brackets), ENGLISH)


def filled(brackets: str, *parts: Nodes) -> Nodes:
    """Return a tree in which the words 0, 1, ... are replaced by `parts`."""
    return [
        own
        for node in _template(brackets)
        for own in (parts[int(node.word)] if node.word.isdigit() else [node])
    ]


def unclosed(tree: Nodes) -> Nodes:
    """Return a sentence without its closing mark. That is the last word, so it joins last."""
    last = max(k for k, node in enumerate(tree) if node.word)
    return tree[:last] + tree[last + 2 :] if last and tree[last].tag == "." else tree


class Editor:
    """Draws variants of `reviews` and `everyday` sentences, which lend each other their phrases.

    Args:
        polarity: From 0 to 1, how far each word in lower case is from neutral.
    """

    def __init__(
        self,
        reviews: Sequence[Nodes],
        everyday: Sequence[Nodes],
        polarity: Mapping[str, float],
        seed: int,
    ) -> None:
        self._reviews, self._everyday, self._polarity = reviews, everyday, polarity
        self._draw, self._emoji = random.Random(seed), [*MEANINGS]
        self._phrases, words = defaultdict[str, list[Nodes]](list), defaultdict(Counter)
        self._clauses = [unclosed(own) for own in [*reviews, *everyday] if len(own) < 26]
        for tree in [*reviews, *reviews, *everyday]:
            for last, (first, node) in enumerate(zip(first_nodes(tree), tree, strict=True)):
                if node.word and node.word.islower() and node.word not in _AUXILIARIES:
                    words[node.tag][node.word] += 1
                if node.category in _SWAPPED and last - first < 24:
                    phrase = tree[first : last + 1]
                    if self._draw.random() < 0.15 + max(map(self._polar, phrase)):
                        self._phrases[node.category].append(phrase)
        self._verbs = set(words["VB"])
        self._words = {
            tag: (
                [*own],
                [*accumulate((0.1 + polarity.get(w, 0)) * n**0.5 for w, n in own.items())],
            )
            for tag, own in words.items()
            if own
        }

    def variant(self, only_reviews: bool) -> Nodes:
        draw = self._draw
        kind = draw.choices(["review", "everyday", "fragment"], [4, 4, 2])[0]
        if only_reviews or kind == "review":
            tree = draw.choice(self._reviews)
            steps = (self.clip, 0.2), (self.swap, 0.6), (self.negate, 0.1), (self.grade, 0.1)
            steps += ((self.reword, 1),)
        elif kind == "everyday":
            tree = self.join() if draw.random() < 0.2 else draw.choice(self._everyday)
            steps = (self.clip, 0.1), (self.swap, 0.3), (self.negate, 0.7), (self.grade, 0.3)
            steps += ((self.reword, 0.5),)
        else:
            tree, steps = self.fragment(), ()
        for edit, chance in (*steps, (self.add_emoji, 0.08)):
            if draw.random() < chance and len(edited := edit(tree)) < 2 * _LONGEST:
                tree = edited
        return tree

    def fragment(self) -> Nodes:
        """Return a noun or an adjective after a word of quantity or degree, with no verb."""
        draw = self._draw
        tag = draw.choice(["JJ", "JJ", "NN", "NNS"])
        word = [Node(tag, self._word(tag), tag)]
        if tag == "JJ":
            phrase = self.grade(word)
        else:
            phrase = filled(f"(NP (DT {draw.choice(_NO_ARTICLES)}) ({tag} 0))", word)
        return filled(draw.choice(_ENDINGS), phrase)

    def join(self) -> Nodes:
        """Return two clauses, most often in contrast."""
        clauses = self._clauses or self._everyday
        return filled(self._draw.choice(_TWO_CLAUSES), *self._draw.choices(clauses, k=2))

    def clip(self, tree: Nodes) -> Nodes:
        """Make a sentence of one phrase."""
        last = self._pick(tree, lambda node: node.category in ("S", *_SWAPPED[:3]))
        if last is None:
            return tree
        phrase = tree[first_nodes(tree)[last] : last + 1]
        return filled(self._draw.choice(_ENDINGS), unclosed(phrase))

    def swap(self, tree: Nodes) -> Nodes:
        """Replace a phrase by another of its category."""
        last = self._pick(tree, lambda node: node.category in self._phrases)
        if last is None:
            return tree
        other = self._draw.choice(self._phrases[tree[last].category])
        return tree[: first_nodes(tree)[last]] + other + tree[last + 1 :]

    def negate(self, tree: Nodes) -> Nodes:
        """Take a negation away, or add one to a verb, a noun phrase or a pronoun."""
        draw = self._draw
        for at, node in enumerate(tree[:-1]):
            if at and node.word in ("not", "n't") and not tree[at + 1].word:
                whole = _WHOLE.get(tree[at - 1].word.lower(), tree[at - 1].word)
                return [*tree[: at - 1], tree[at - 1]._replace(word=whole), *tree[at + 2 :]]
        kind = draw.choices(["verb", "article", "subject"], [6, 3, 2])[0]
        if kind == "subject" and tree[0].tag == "PRP":
            return filled(f"(NP {draw.choice(_NO_SUBJECTS)})") + tree[1:]
        at = self._pick(tree, lambda node: node.word.lower() in ("a", "an", "the", "some"))
        if kind == "article" and at is not None:
            return [*tree[:at], tree[at]._replace(word=draw.choice(_NO_ARTICLES)), *tree[at + 1 :]]
        at = self._pick(tree, lambda node: node.tag in _DO or node.tag == "MD")
        return tree if at is None else self._negate_verb(tree, at)

    def _negate_verb(self, tree: Nodes, at: int) -> Nodes:
        verb, short = tree[at], self._draw.random() < 0.55
        word, negator = verb.word.lower(), "n't" if short else "not"
        after = next((own.tag for own in tree[at + 1 :] if own.word and own.tag != "RB"), "")
        has_verb = word in _BEFORE_A_VERB and after in ("VB", "VBN")
        if word in _AUXILIARIES or verb.tag == "MD" or has_verb:
            if word in _NO_CONTRACTION or not short:
                negator = "never" if self._draw.random() < 0.15 else "not"
            else:
                verb = verb._replace(word={"can": "ca", "will": "wo"}.get(word, verb.word))
            return tree[:at] + filled(f"(@VP (X 0) (RB {negator}))", [verb]) + tree[at + 1 :]
        # The verb's phrase is the highest that begins with it.
        firsts = enumerate(first_nodes(tree))
        last = max((k for k, first in firsts if first == at and "VP" in tree[k][0]), default=at)
        stems = [word] if verb.tag == "VBP" else [word[:-1], word[:-2]]
        stem = next((own for own in stems if own in self._verbs), None)
        if stem and self._draw.random() < 0.75:
            phrase = [Node("VB", stem, "VB"), *tree[at + 1 : last + 1]]
            new = filled(f"(VP ({verb.tag} {_DO[verb.tag]}) (RB {negator}) (VP 0))", phrase)
        else:
            adverb = self._draw.choice(["never", "never", "hardly", "rarely", "always", "really"])
            new = filled(f"(@S (ADVP (RB {adverb})) (VP 0))", tree[at : last + 1])
        return tree[:at] + new + tree[last + 1 :]

    def grade(self, tree: Nodes) -> Nodes:
        """Put a word of degree before an adjective."""
        at = self._pick(tree, lambda node: node.tag == "JJ")
        if at is None:
            return tree
        adverbs = " ".join(f"(RB {word})" for word in self._draw.choice(_DEGREES).split())
        return tree[:at] + filled(f"(ADJP {adverbs} (JJ 0))", [tree[at]]) + tree[at + 1 :]

    def reword(self, tree: Nodes) -> Nodes:
        """Replace some content words by others of their tag."""
        new, rate = list(tree), self._draw.uniform(0.1, 0.45)
        for at, node in enumerate(tree):
            if not node.word.isalpha() or node.word in _AUXILIARIES or node.word == "not":
                continue
            is_content = node.tag.startswith(_CONTENT) and node.tag in self._words
            if is_content and self._draw.random() < rate * (1 + self._polar(node)):
                new[at] = node._replace(word=self._word(node.tag))
        return new

    def add_emoji(self, tree: Nodes) -> Nodes:
        draw = self._draw
        emoji = [Node("NFP", draw.choice(self._emoji), "NFP")]
        if draw.random() < 0.3:
            tree = self.clip(tree)
        tree = unclosed(tree) if draw.random() < 0.6 else tree
        for _ in range(draw.choice([1, 1, 1, 2])):
            tree = filled(
                "(S (S 0) (NFP 1))" if draw.random() < 0.9 else "(S (NFP 1) (S 0))", tree, emoji
            )
        return tree

    def _word(self, tag: str) -> str:
        """Draw a word of a tag, favouring polar and common words."""
        words, weights = self._words[tag]
        return self._draw.choices(words, cum_weights=weights)[0]

    def _polar(self, node: Node) -> float:
        return self._polarity.get(node.word.lower(), 0.0)

    def _pick(self, tree: Nodes, is_wanted: Callable[[Node], bool]) -> int | None:
        places = [at for at, node in enumerate(tree) if is_wanted(node)]
        return self._draw.choice(places) if places else None
