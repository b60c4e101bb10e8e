import pytest

from frustrating.evaluation import modes


@pytest.fixture
def trainings(monkeypatch):
    """The corpus, recipe and dev part of each model that `compare` trains."""
    calls, train_model = [], modes.train_model

    def recording(corpus, recipe, *, dev, **options):
        calls.append((corpus, recipe, dev))
        return train_model(corpus, recipe, dev=dev, **options)

    monkeypatch.setattr(modes, "train_model", recording)
    return calls
