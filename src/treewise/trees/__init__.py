"""Trees and treebanks. Nothing here imports torch."""
