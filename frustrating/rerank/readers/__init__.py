"""N-best lists, and the references and costs that go with them, from files."""
