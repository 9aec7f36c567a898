"""The small transformers that the parsers of `en` and `zh` are fine-tuned from."""

import json
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from treewise.pretrained.hub import Pretrained, open_encoder
from treewise.store.quantised import FOUR_BITS, dequantise, quantise
from treewise.text.chinese import is_chinese, simplify
from treewise.text.chinese_segmenter import bundled_segmenter

MINILMS = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
LAYERS = 6
_COMMON = 3_000  # the first pieces of the multilingual vocabulary are the commonest


def _for_chinese(opened: Pretrained) -> PreTrainedTokenizerFast:
    """Drop the pieces that simplified Chinese does not need, and the mark that begins a word."""

    def is_needed(number: int, piece: str) -> bool:
        # Some traditional characters, such as 著 in 原著, are also simplified ones of GB 2312.
        is_in_gb = piece.encode("gb2312", "ignore").decode("gb2312") == piece
        if "▁" in piece or not (is_in_gb or simplify(piece) == piece):
            return False
        if len(piece) == 1:
            return any(piece.encode(charset, "ignore") for charset in ("cp1252", "gbk"))
        if is_chinese(piece):  # words are read one by one, so a piece of two words is of no use
            return len(bundled_segmenter().segment(piece)) == 1
        return piece.isascii() and number < _COMMON

    described = json.loads(opened.tokenizer.backend_tokenizer.to_str())
    pieces, table = described["model"]["vocab"], opened.network.get_input_embeddings().weight
    kept = [k for k, (piece, _) in enumerate(pieces) if is_needed(k, piece)]
    described["model"]["vocab"] = [(pieces[k][0], round(pieces[k][1], 2)) for k in kept]
    described["added_tokens"] = [x for x in described["added_tokens"] if x["content"] != "<mask>"]
    described |= {"normalizer": {"type": "NFKC"}, "pre_tokenizer": {"type": "WhitespaceSplit"}}
    opened.network.set_input_embeddings(torch.nn.Embedding.from_pretrained(table[kept]))
    opened.network.config.vocab_size = len(kept)
    tokenizer = Tokenizer.from_str(json.dumps(described))
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="<unk>")


def save_minilm(language: str, folder: Path) -> str:
    """Save a MiniLM whose input vectors are rounded as in the package, for a parser to learn on."""
    opened = open_encoder(MINILMS[language], None, LAYERS, 1)
    tokenizer = _for_chinese(opened) if language == "zh" else opened.tokenizer
    table = opened.network.get_input_embeddings().weight
    table.data = dequantise(quantise({FOUR_BITS: table.data}))[FOUR_BITS]
    for own in (opened.network, tokenizer):
        own.save_pretrained(folder)
    return str(folder)
