"""Scores, significance, and the tables and the report that show them."""
