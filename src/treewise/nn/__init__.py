"""Neural building blocks that the model families share."""
