"""From raw text to sentences of tokens with character offsets."""
