"""One small file per data format. Each turns lines into records."""
