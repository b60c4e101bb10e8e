"""Feature-template CRFs with frustratingly easy domain adaptation."""

__version__ = "0.1.0"
