"""The RNNG's equations, one action at a time, on Python lists.

It reads the weights and vocabulary of a network, and shares no other code with it.
"""

import math
from dataclasses import dataclass, replace
from itertools import compress

import torch

SHIFT, REDUCE = 0, 1


def lstm_cell(w, b, u, x, state):
    h, c = state
    i, f, o, g = (w @ x + u @ h + b).chunk(4)
    c = torch.sigmoid(f) * c + torch.sigmoid(i) * torch.tanh(g)
    return torch.sigmoid(o) * torch.tanh(c), c


def lstm(module, inputs):
    """Return the top layer's output after each input."""
    for affine, u in zip(module.inputs, module.recurrent, strict=True):
        state, outputs = (u.new_zeros(u.shape[1]),) * 2, []
        for x in inputs:
            state = lstm_cell(affine.weight, affine.bias, u, x, state)
            outputs.append(state[0])
        inputs = outputs
    return inputs


def compose(module, label, children):
    ends = []
    for k, ordered in enumerate((children, children[::-1])):
        w, b = module.inputs.weight.chunk(2)[k], module.inputs.bias.chunk(2)[k]
        state = (torch.zeros_like(label),) * 2
        for x in [label, *ordered]:
            state = lstm_cell(w, b, module.recurrent[k], x, state)
        ends.append(state[0])
    return torch.tanh(module.output.weight @ torch.cat(ends) + module.output.bias)


def word_log_prob(network, u, word):
    entry, first = network.vocabulary.word_id(word), 0
    softmax = network.words
    between = torch.log_softmax(softmax.classes.weight @ u + softmax.classes.bias, 0)
    for k, size in enumerate(network.vocabulary.class_sizes):
        if entry < first + size:
            members = slice(first, first + size)
            logits = network.embedding.weight[members] @ u + softmax.bias[members]
            return between[k] + torch.log_softmax(logits, 0)[entry - first]
        first += size
    raise AssertionError("the word is in no class")


@dataclass(frozen=True)
class Item:
    vector: object
    start: int  # the first word of it, or of the phrase that it is the label of
    is_label: bool = False
    chain: int = 0  # one-child phrases stacked up in it


@dataclass(frozen=True)
class State:
    stack: tuple
    actions: tuple = ()
    position: int = 0
    log_prob: object = 0.0

    @property
    def open(self):
        return [item.start for item in self.stack if item.is_label]


class Literal:
    """One network on one sentence."""

    def __init__(self, network, words):
        self.network, self.words, self.shape = network, words, network.architecture
        self.in_order = self.shape.transitions == "in-order"
        rows = network.vocabulary.encode(words).tolist()
        x = [sum(network.embedding.weight[k] for k in row if k >= 0) for row in rows]
        self.items, self.context, self.opening = x, [0] * len(x), [0] * len(x)
        reader = network.reader
        if self.shape.reader == "one-way":
            if self.shape.generative:
                states = lstm(reader.lstm, [x[-1], *x[:-1]])
            else:
                states = lstm(reader.lstm, x[::-1])[::-1]
            self.context = [reader.output.weight @ state for state in states]
        elif self.shape.reader == "two-way":
            for right, left in zip(reader.rightward, reader.leftward, strict=True):
                pairs = zip(lstm(right, x), lstm(left, x[::-1])[::-1], strict=True)
                x = [torch.cat(pair) for pair in pairs]
            sizes = [self.shape.hidden, self.shape.state_size, self.shape.state_size]
            parts = [(reader.output.weight @ v + reader.output.bias).split(sizes) for v in x]
            items, self.context, self.opening = zip(*parts, strict=True)
            self.items = [torch.tanh(item) for item in items]

    def start(self):
        return State((Item(self.network.label_vectors[0], 0, is_label=True),))

    def u(self, state):
        network = self.network
        summary = lstm(network.stack, [item.vector for item in state.stack])[-1]
        if self.shape.history:
            past = [network.action_vectors[action + 1] for action in (-1, *state.actions)]
            summary = torch.cat([summary, lstm(network.history, past)[-1]])
        words = self.context[state.position] + self.opening[state.open[-1]]
        return torch.tanh(network.state.weight @ summary + network.state.bias + words)

    def legal(self, state):
        n, remain = len(state.open), state.position < len(self.words)
        generator = self.shape.generative
        actions = [SHIFT] if generator or remain else []
        top = state.stack[-1]
        if not top.is_label:
            may_reduce = generator or n >= 2 or not remain
        else:  # only in-order has a child already, and then only if this is not TOP
            may_reduce = self.in_order and n >= 2 and state.stack[-2].chain < self.shape.max_unary
        may_open = generator or remain
        if self.in_order:
            may_open = not top.is_label and (may_open or top.chain < self.shape.max_unary)
        if may_reduce:
            actions.append(REDUCE)
        if n < self.shape.max_open and may_open:
            actions += range(2, self.network.transitions.count)
        return actions

    def options(self, state, flatten=1.0):
        """Return each legal action's log-probability, a generated word's not included."""
        legal = self.legal(state)
        logits = self.network.actions.weight @ self.u(state) + self.network.actions.bias
        return dict(zip(legal, torch.log_softmax(flatten * logits[legal], 0), strict=True))

    def word_log_prob(self, state):
        return word_log_prob(self.network, self.u(state), self.words[state.position])

    def next_tag(self, state):
        vocabulary, word = self.network.vocabulary, self.words[state.position]
        firsts = [sum(vocabulary.class_sizes[:k]) for k in range(len(vocabulary.class_sizes))]
        own = max(first for first in firsts if first <= vocabulary.word_id(word))
        return sorted({vocabulary.tags[first] for first in firsts}).index(vocabulary.tags[own])

    def word_log_prob_given_tag(self, state):
        vocabulary, softmax = self.network.vocabulary, self.network.words
        classes = torch.softmax(softmax.classes.weight @ self.u(state) + softmax.classes.bias, 0)
        firsts = [sum(vocabulary.class_sizes[:k]) for k in range(len(classes))]
        own = max(
            first for first in firsts if first <= vocabulary.word_id(self.words[state.position])
        )
        same_tag = [vocabulary.tags[first] == vocabulary.tags[own] for first in firsts]
        return self.word_log_prob(state) - classes[same_tag].sum().log()

    def apply(self, state, action, log_prob):
        stack, position = list(state.stack), state.position
        if action == SHIFT:
            if self.shape.generative:
                log_prob = log_prob + self.word_log_prob(state)
            stack.append(Item(self.items[position], position))
            position += 1
        elif action == REDUCE:
            children = []
            while not stack[-1].is_label:
                children.insert(0, stack.pop())
            label = stack.pop()
            if self.in_order and stack:  # TOP has nothing beneath it
                children.insert(0, stack.pop())
            vector = compose(self.network.composition, label.vector, [c.vector for c in children])
            chain = children[0].chain + 1 if len(children) == 1 else 0
            stack.append(Item(vector, label.start, chain=chain))
        else:
            start = stack[-1].start if self.in_order else position
            stack.append(Item(self.network.label_vectors[action - 1], start, is_label=True))
        return replace(
            state,
            stack=tuple(stack),
            actions=(*state.actions, action),
            position=position,
            log_prob=state.log_prob + log_prob,
        )

    def log_prob(self, actions, flatten=1.0):
        state = self.start()
        for action in actions:
            state = self.apply(state, action, self.options(state, flatten)[action])
        assert not state.open
        return state.log_prob

    def greedy(self):
        state = self.start()
        while state.open:
            options = self.options(state)
            action = max(options, key=lambda action: options[action])
            state = self.apply(state, action, options[action])
        return state

    def successors(self, state):
        """Return the next states that can still yield this sentence."""
        remain = state.position < len(self.words)
        possible = {SHIFT: remain, REDUCE: len(state.open) > 1 or not remain}
        return [
            self.apply(state, action, log_prob)
            for action, log_prob in self.options(state).items()
            if possible.get(action, remain or self.in_order)
        ]

    def everything(self):
        """Return every state on the way to every tree of the sentence; finished ones are closed."""
        found = [self.start()]
        for state in found:
            if state.open:
                found += self.successors(state)
        return found

    def trees(self):
        return {s.actions: float(s.log_prob) for s in self.everything() if not s.open}


def log_sum(log_probs):
    return math.log(sum(math.exp(value) for value in log_probs))


def beam_search(literal, action_beam, word_beam, fast_track):
    """Return the word beam after each word. It takes no shortcuts: no early drop, no sharing."""

    def best(states, count):
        return sorted(states, key=lambda state: -float(state.log_prob))[:count]

    beams, live = [], [literal.start()]
    for position in range(len(literal.words)):
        reached = []
        while live:
            successors = [new for state in live for new in literal.successors(state)]
            generating = [state for state in successors if state.position > position]
            kept = best(successors, action_beam) + best(generating, fast_track)
            kept = list({state.actions: state for state in kept}.values())
            reached += [state for state in kept if state.position > position]
            live = [state for state in kept if state.position == position]
        live = best(reached, word_beam)
        beams.append(live)
    return beams


def beam_search_with_shortcut(literal, action_beam, word_beam, fast_track, margin):
    """Return (word beam, rounds) for each word, by the search in docs/explanation/search.md."""

    def best(states, count):
        return sorted(states, key=lambda state: -float(state.log_prob))[:count]

    results, live = [], [literal.start()]
    for position in range(len(literal.words)):
        reached, rounds, floor, given_tag = [], 0, -math.inf, -math.inf
        while live:
            rounds += 1
            for state in live:
                if state.log_prob + literal.options(state)[SHIFT] > floor:
                    given_tag = max(given_tag, float(literal.word_log_prob_given_tag(state)))
            successors = [n for s in live for n in literal.successors(s) if n.log_prob > floor]
            generating = [state for state in successors if state.position > position]
            kept = best(successors, action_beam) + best(generating, fast_track)
            kept = list({state.actions: state for state in kept}.values())
            reached = best(reached + [s for s in kept if s.position > position], word_beam)
            if len(reached) == word_beam:
                floor = reached[-1].log_prob
            needed = max(floor, reached[0].log_prob - margin) - given_tag if reached else floor
            live = [s for s in kept if s.position == position and s.log_prob > needed]
        live = reached
        results.append((reached, rounds))
    return results


def particle_filter(literal, count):
    """Return the survivors of each word, by Crabbé, Fabre and Pallier's (2019) rounding."""

    def share_out(states):
        states = sorted(states, key=lambda state: -float(state.log_prob))
        total = log_sum(state.log_prob for state in states)
        shares = [round(count * math.exp(state.log_prob - total)) for state in states]
        return [(s, n) for s, n in zip(states, [max(1, shares[0]), *shares[1:]], strict=True) if n]

    beams, live = [], share_out([literal.start()])
    for position in range(len(literal.words)):
        reached, best = [], live[0][0]
        while live:
            state, particles = live.pop()
            for new in literal.successors(state):
                passed = round(particles * math.exp(literal.options(state)[new.actions[-1]]))
                if new.position > position and (passed or state is best):
                    reached.append(new)
                elif passed:
                    live.append((new, passed))
        live = share_out(reached)
        beams.append([state for state, _ in live])
    return beams


def adaptive_search(literal, tolerance):
    """Return each word's analyses, log p and error, by the search in docs/explanation/search.md.

    An entry of the agenda is a share, a state, and an action that the state has yet to take.
    """

    def hope(state, action):
        if action in (None, SHIFT) or not literal.shape.look_ahead:
            return 0.2
        head, tag = literal.network.look_ahead, literal.next_tag(state)
        hidden = head.hidden.weight @ literal.u(state) + head.hidden.bias
        logits = head.output.weight @ (hidden + head.action_offsets[action]).relu()
        return float(torch.softmax(logits + head.output.bias, 0)[tag]) + 0.01

    def waiting(agenda):
        return sum(share for share, _, _ in agenda)

    def above_threshold(agenda, tag, taken, tolerance=tolerance):
        hoped = [share * hope(state, action) for share, state, action in agenda]
        threshold = tolerance * (tag + sum(hoped)) * (1 + (taken * tolerance / 10) ** 2)
        return [own / 0.2 > threshold for own in hoped]

    def take(state, action):
        return literal.apply(state, action, literal.options(state)[action])

    agenda, before, scales, results = [(1.0, literal.start(), None)], 0.0, [], []
    for position in range(len(literal.words)):
        found, tag, late, taken, own = [], 0.0, 0.0, 0, tolerance
        chosen = [True, *above_threshold(agenda, tag, taken)[1:]]
        while any(chosen):
            live = list(compress(agenda, chosen))
            agenda = [entry for entry, taking in zip(agenda, chosen, strict=True) if not taking]
            for share, state, action in live:
                state = state if action is None else take(state, action)
                for following, log_prob in literal.options(state).items():
                    new = share * math.exp(log_prob)
                    if following == SHIFT and state.position == position:
                        word = literal.word_log_prob(state)
                        tag += new * math.exp(word - literal.word_log_prob_given_tag(state))
                        found.append((float(state.log_prob + log_prob + word), state))
                        continue
                    if following == SHIFT:
                        new *= math.exp(literal.word_log_prob(state) - scales[state.position])
                        late += new * (state.position == position - 1)
                    if new > tolerance / 1000 and (following != REDUCE or len(state.open) > 1):
                        agenda.append((new, state, following))
            taken += len(live)
            chosen = above_threshold(agenda, tag, taken, own)
            if not any(chosen) and math.log2(1 + 0.1 * waiting(agenda) / tag) > 0.5:  # in doubt
                own = tolerance / 6
                chosen = above_threshold(agenda, tag, taken, own)

        found.sort(key=lambda entry: -entry[0])
        total = log_sum(log_prob for log_prob, _ in found)
        here = [(share, s, a) for share, s, a in agenda if s.position + (a == SHIFT) == position]
        if literal.shape.look_ahead:
            here = [(share * min(hope(s, a) / tag, 1.5), s, a) for share, s, a in here]
        log_prob = total - before - math.log(1 + late - 0.5 * waiting(here))
        error = math.log(1 + 0.5 * sum(share * hope(s, a) for share, s, a in agenda) / tag)
        results.append(([take(state, SHIFT) for _, state in found], log_prob, error))
        growth = min(0.1 / math.sqrt(min(tag, 1)), 0.5 / max(waiting(agenda), 1e-9))
        scales.append(total - before + math.log(growth))
        behind = [(share * growth, state, action) for share, state, action in agenda]
        arrived = [(math.exp(log_prob - total), state, SHIFT) for log_prob, state in found]
        agenda, before = [entry for entry in arrived + behind if entry[0] > tolerance / 1000], total
    return results
