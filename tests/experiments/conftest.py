import pytest

from frustrating.experiments import methods


@pytest.fixture
def trainings(monkeypatch):
    """The corpus, recipe and dev part of each model that `compare` trains."""
    calls, train_model = [], methods.train_model

    def recording(corpus, recipe, job, weights):
        calls.append((corpus, recipe, job.dev))
        return train_model(corpus, recipe, job, weights)

    monkeypatch.setattr(methods, "train_model", recording)
    return calls
