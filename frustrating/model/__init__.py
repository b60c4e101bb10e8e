"""Trained models: routing, scoring, decoding and explaining, and their file."""
