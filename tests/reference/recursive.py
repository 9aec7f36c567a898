"""Recursive networks as the papers write them: a node at a time, by recursion."""

import numpy as np
import torch


def leaf(name, module, vector, word):
    dim = len(vector)
    if name == "mv-rnn":
        return torch.tanh(vector), torch.eye(dim) + module.word_matrices[word].view(dim, dim)
    if name == "tree-lstm":
        gate = torch.sigmoid(module.leaf_gate.weight @ vector + module.leaf_gate.bias)
        return gate * torch.tanh(vector), vector
    return torch.tanh(vector), None


def parent(name, module, left, right, pair):
    (a, extra_a), (b, extra_b) = left, right
    x, dim = torch.cat([a, b]), len(a)
    if name == "rnn":
        return torch.tanh(module.weight @ x + module.bias), None
    if name == "su-rnn":
        return torch.tanh((module.weight + module.own[pair]) @ x + module.bias), None
    if name == "mv-rnn":
        vector = torch.tanh(module.weight @ torch.cat([extra_b @ a, extra_a @ b]) + module.bias)
        return vector, module.matrix_weight @ torch.cat([extra_a, extra_b])
    if name == "rntn":
        bilinear = torch.stack([x @ slice_ @ x for slice_ in module.tensor.split(2 * dim)])
        return torch.tanh(bilinear + module.weight @ x + module.bias), None
    i, f_left, f_right, o, u = (module.gates.weight @ x + module.gates.bias).split(dim)
    cell = i.sigmoid() * u.tanh() + f_left.sigmoid() * extra_a + f_right.sigmoid() * extra_b
    return o.sigmoid() * cell.tanh(), cell


def word_vector(encoder, word):
    """Return a word's vector and number. An unknown word is read as its type alone."""
    word, entries = word.lower(), encoder.vocabulary.entries
    own = [entries.index(e) for e in (word, encoder.vocabulary.type_of(word)) if e in entries]
    vector = sum(encoder.embedding.weight[number] for number in own)
    if word in encoder.pretrained_words:
        given = encoder.pretrained[encoder.pretrained_words[word]]
        vector = vector + encoder.projection.weight @ given.to(vector)
    return vector, own[0]


def vectors(encoder, tree):
    """Return the vector of every node of a binary tree, children first."""
    name, module, found = encoder.architecture.composition, encoder.composition, []

    def visit(node):
        if node.word is not None:
            state = leaf(name, module, *word_vector(encoder, node.word))
        else:
            left, right = node.children
            pair = encoder.pairs.get(f"{left.label} {right.label}", 0)
            state = parent(name, module, visit(left), visit(right), pair)
        found.append(state[0])
        return state

    visit(tree)
    return torch.stack(found)


def through_structure(tree, words, weight, bias, output, output_bias):
    """Return a plain network's loss and gradients, derived by hand. Labels are class numbers.

    The gradient at a node is its own softmax error plus its half of its parent's, and shared
    weights sum over nodes (Goller and Küchler 1996).
    """
    dim, loss = len(bias), 0
    names = {"weight": weight, "bias": bias, "output": output, "output_bias": output_bias}
    gradients = {name: np.zeros_like(value) for name, value in names.items()}
    gradients["words"] = {word: np.zeros(dim) for word in words}

    def up(node):
        if node.word is not None:
            return np.tanh(words[node.word])
        return np.tanh(weight @ np.concatenate([up(child) for child in node.children]) + bias)

    def down(node, from_parent):
        nonlocal loss
        h = up(node)
        error = np.exp(output @ h + output_bias)
        error /= error.sum()
        loss -= np.log(error[int(node.label)])
        error[int(node.label)] -= 1
        gradients["output"] += np.outer(error, h)
        gradients["output_bias"] += error
        delta = (output.T @ error + from_parent) * (1 - h**2)
        if node.word is not None:
            gradients["words"][node.word] += delta
            return
        gradients["weight"] += np.outer(delta, np.concatenate([*map(up, node.children)]))
        gradients["bias"] += delta
        for child, half in zip(node.children, np.split(weight.T @ delta, 2), strict=True):
            down(child, half)

    down(tree, np.zeros(dim))
    return loss, gradients
