"""The data formats. Each reader turns a file into records, one for each sentence."""
