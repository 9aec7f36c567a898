"""The ways to parse: greedy, reranking and beam search; and confidence in brackets."""
