"""`compare`: the systems that it can train, and the data that they are tried on."""
