"""The RNNG's equations, one action at a time, on Python lists.

It reads the weights and vocabulary of a network, and shares no other code with it.
"""

import math
from dataclasses import dataclass, replace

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
class State:
    stack: tuple  # (vector, the word at which it opened if it is an open phrase, else None)
    actions: tuple = ()
    position: int = 0
    log_prob: object = 0.0

    @property
    def open(self):
        return [at for _, at in self.stack if at is not None]


class Literal:
    """One network on one sentence."""

    def __init__(self, network, words):
        self.network, self.words, self.shape = network, words, network.architecture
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
        return State(((self.network.label_vectors[0], 0),))

    def u(self, state):
        network = self.network
        summary = lstm(network.stack, [vector for vector, _ in state.stack])[-1]
        if self.shape.history:
            past = [network.action_vectors[action + 1] for action in (-1, *state.actions)]
            summary = torch.cat([summary, lstm(network.history, past)[-1]])
        words = self.context[state.position] + self.opening[state.open[-1]]
        return torch.tanh(network.state.weight @ summary + network.state.bias + words)

    def legal(self, state):
        n, remain = len(state.open), state.position < len(self.words)
        generator = self.shape.generative
        actions = [SHIFT] if generator or remain else []
        if state.stack[-1][1] is None and (generator or n >= 2 or not remain):
            actions.append(REDUCE)
        if n < self.shape.max_open and (generator or remain):
            actions += range(2, self.network.transitions.count)
        return actions

    def options(self, state, flatten=1.0):
        """Return each legal action's log-probability, a generated word's not included."""
        legal = self.legal(state)
        logits = self.network.actions.weight @ self.u(state) + self.network.actions.bias
        return dict(zip(legal, torch.log_softmax(flatten * logits[legal], 0), strict=True))

    def word_log_prob(self, state):
        return word_log_prob(self.network, self.u(state), self.words[state.position])

    def apply(self, state, action, log_prob):
        stack, position = list(state.stack), state.position
        if action == SHIFT:
            if self.shape.generative:
                log_prob = log_prob + self.word_log_prob(state)
            stack.append((self.items[position], None))
            position += 1
        elif action == REDUCE:
            children = []
            while stack[-1][1] is None:
                children.insert(0, stack.pop()[0])
            label = stack.pop()[0]
            stack.append((compose(self.network.composition, label, children), None))
        else:
            stack.append((self.network.label_vectors[action - 1], position))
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
        return [
            self.apply(state, action, log_prob)
            for action, log_prob in self.options(state).items()
            if ((len(state.open) > 1 or not remain) if action == REDUCE else remain)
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
