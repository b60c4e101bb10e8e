import pytest

from frustrating.experiments import systems


@pytest.fixture
def trainings(monkeypatch):
    """The corpus, recipe and dev part of each model that `compare` trains."""
    calls, train_model = [], systems.train_model

    def recording(corpus, recipe, job):
        calls.append((corpus, recipe, job.dev))
        return train_model(corpus, recipe, job)

    monkeypatch.setattr(systems, "train_model", recording)
    return calls
