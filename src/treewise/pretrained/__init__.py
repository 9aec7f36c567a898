"""Hugging Face models: opening them, encoders, causal models and backbones."""
