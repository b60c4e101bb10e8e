"""Discriminative language models for N-best lists, after Arısoy et al. (2010).

readers -> lists -> annotation -> columns -> index -> perceptron -> model -> comparison
"""
