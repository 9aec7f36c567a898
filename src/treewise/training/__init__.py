"""The training loop, and what each part adds to it."""
