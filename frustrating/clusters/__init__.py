"""Brown clustering and `paths` files."""
