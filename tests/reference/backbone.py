"""A generator with a backbone, written literally: the transformer is run again for every piece."""

import math

import torch

from tests.reference.rnng import Literal

SPACE, BREAK = 0, 1
START, SPACED, GLUED, INSIDE = range(4)


class LiteralWithBackbone(Literal):
    """`tokens` is the pieces that begin in each token of a sentence with no context."""

    def __init__(self, network, transformer, tokens):
        self.network, self.words, self.shape = network, tokens, network.architecture
        self.in_order = self.shape.transitions == "in-order"
        self.transformer, self.backbone = transformer, network.backbone
        self.kinds = self.backbone.model.kinds
        joins = [
            INSIDE if not t else SPACED if self.kinds[t[0]] <= BREAK else GLUED for t in tokens
        ]
        self.joins = [START, *joins[1:], SPACED]
        vectors = []
        for position, join in enumerate(self.joins):
            features = self.run(self.before(position))[1] * (position > 0)
            hidden = network.from_backbone.weight @ features + network.from_backbone.bias
            hidden = (hidden + network.join_vectors[join]).relu()
            output = network.to_item_and_context
            vectors.append((output.weight @ hidden + output.bias).chunk(2))
        self.items = [torch.tanh(item) for item, _ in vectors[1:]]
        self.context, self.opening = [context for _, context in vectors], [0] * len(vectors)
        self.terms = [*map(self.backbone_terms, range(len(tokens)))]

    def before(self, position):
        return [piece for token in self.words[:position] for piece in token]

    def run(self, pieces):
        output = self.transformer(torch.tensor([[0, *pieces]]), output_hidden_states=True)
        layers = [output.hidden_states[k][0, -1].double() for k in (1, 2)]
        features = [torch.nn.functional.layer_norm(layer, layer.shape) for layer in layers]
        return output.logits[0, -1].double().softmax(0).detach().numpy(), torch.cat(
            features
        ).detach()

    def inside_so_far(self, position):
        return next(k for k, token in enumerate(self.words[:position][::-1]) if token)

    def backbone_terms(self, position):
        """Return p_LM of every class, the token's class, and p_LM(token) / p_LM(its class)."""
        ends, kinds, classes = self.backbone.ends, self.kinds, self.backbone.piece_classes
        pieces, token, join = self.before(position), self.words[position], self.joins[position]
        class_probs, own, ratio = None, None, 1.0
        if token:
            possible = kinds == SPACE if join == SPACED else kinds > BREAK
            if join == GLUED:
                possible = ends.glued(pieces[-1], self.inside_so_far(position))[kinds]
            first = self.run(pieces)[0] * possible
            first /= first.sum()
            class_probs = [first[classes == c].sum() for c in range(classes.max() + 1)]
            own = classes[token[0]]
            ratio = first[token[0]] / class_probs[own]
        for place, piece in enumerate(token):
            if place:
                goes_on = (1 - ends.inside(pieces[-1], 0)) * (1 - ends.glued(pieces[-1], 0))
                ratio *= self.run(pieces)[0][piece] * goes_on[kinds[piece]]
            pieces.append(piece)
        already, probs = self.inside_so_far(position + 1), self.run(pieces)[0]
        inside = ends.inside(pieces[-1], already)
        ratio *= {
            SPACED: (1 - inside) * probs[kinds <= BREAK].sum(),
            GLUED: (1 - inside) * probs @ ends.glued(pieces[-1], already)[kinds],
            INSIDE: inside,
        }[self.joins[position + 1]]
        return class_probs, own, ratio

    def word_log_prob(self, state):
        class_probs, own, ratio = self.terms[state.position]
        if own is None:
            return math.log(ratio)
        logits = (self.network.classes.weight @ self.u(state))[:-1]
        prior = torch.tensor(class_probs).clamp(min=1e-300).log()
        return (logits + self.network.backbone_share * prior).log_softmax(0)[own] + math.log(ratio)

    def next_tag(self, state):
        own = self.terms[state.position][1]
        return self.backbone.classes - 1 if own is None else own

    def word_log_prob_given_tag(self, state):
        return math.log(self.terms[state.position][2])
