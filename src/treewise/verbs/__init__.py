"""What each verb of a model does, from sentences to result records."""
