"""Trained taggers: making them, using them and storing them."""
