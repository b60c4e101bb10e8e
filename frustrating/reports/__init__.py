"""Results as tables and charts: terminal text, Markdown, LaTeX, CSV and HTML."""
