"""Scoring predictions, testing differences for significance, and finding mistakes."""
