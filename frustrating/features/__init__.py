"""From words to integer-coded attributes, by templates."""
