"""The morphs, roots, groups, tags and heads of the hypotheses."""
