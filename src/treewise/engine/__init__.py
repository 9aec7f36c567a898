"""The decoder: the only code that advances a stack of unknown actions. Arrays go in and out."""
