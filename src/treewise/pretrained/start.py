"""The special pieces of a tokeniser, and the one after which a text is read."""

from typing import Any

from treewise.core.errors import ConfigError, quoted

_SEPARATORS = ("<|endoftext|>", "<|end_of_text|>", "</s>")


def default_start(tokenizer: Any) -> list[int]:
    """Return what the tokeniser puts before a text, or else what parted documents in training.

    The pieces that a tokeniser calls its beginning and end come last: in a chat model they mark the
    turns of a dialogue, and some models never saw the first. The list is empty if there are none.
    """
    marked = tokenizer("a", return_special_tokens_mask=True)
    if prepended := marked["input_ids"][: marked["special_tokens_mask"].index(0)]:
        return list(prepended)
    added = tokenizer.get_added_vocab()
    choices = (*map(added.get, _SEPARATORS), tokenizer.eos_token_id, tokenizer.bos_token_id)
    return [piece for piece in choices if piece is not None][:1]


def named_start(tokenizer: Any, text: str, model: str) -> list[int]:
    """Return the piece that a user names, by its entry in the vocabulary or by its text."""
    backend = tokenizer.backend_tokenizer
    entry = backend.token_to_id(text)
    pieces = backend.encode(text, add_special_tokens=False).ids if entry is None else [entry]
    if len(pieces) != 1 or (entry is None and pieces[0] == tokenizer.unk_token_id):
        special = " ".join(tokenizer.all_special_tokens[:8]) or "none"
        raise ConfigError(
            f"--start-token (start_token=) is {quoted(text)}, which is not one token of {model}\n"
            f"hint: its special tokens include {special}"
        )
    return list(pieces)
