"""Word probabilities: the scorer, its measures, stimulus tables, perplexity and generation."""
