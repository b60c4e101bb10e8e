"""Discriminative language models for N-best lists, after Arısoy et al. (2010).

Data flows:  readers -> lists -> annotation -> columns -> index -> featurizer -> perceptron

`notation` has the paper's Table 1, `training` makes a `model`, and `comparison` Tables 2 and 3.
"""
