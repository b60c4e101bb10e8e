"""From labelled sentences and options to a model."""
