"""What `kd-l`'s score depends on, for docs/results/table3.md.

python -m benchmarks.lstm_recipe DATA
"""

from benchmarks.harness import NAMES, glove, main, table
from benchmarks.table3 import CORPORA
from frustrating import read_corpus
from frustrating.evaluation.evaluate import evaluate
from frustrating.model.model import Model
from frustrating.neural.devices import torch_threads
from frustrating.neural.learner import PAPER_DESIGN, Design
from frustrating.neural.training import train_group
from frustrating.options.tagger import TaggerOptions
from frustrating.training.examples import Job
from frustrating.training.recipe import Recipe
from frustrating.training.tagger import distinct

SEEDS = (1, 2)
# The options to give, and the settings to change that are not options.
CHANGES = {
    "Default": ({}, {}),
    "Forward LSTMs only": ({}, {"directions": 1}),
    "A softmax, and no CRF layer": ({}, {"crf_layer": False}),
    "The word as the only attribute": ({"features": "paper"}, {}),
    "No word dropout": ({}, {"word_dropout": 0.0, "rarity": 0.0}),
    "No averaging": ({}, {"averaging": 0.0}),
    "`--paper`, but with a bias for each domain": ({"paper": True}, {"bias": True}),
}


def trial(data, corpus, part, options, settings):
    recipe = Recipe.of(TaggerOptions("kd-l", vectors=glove(data), device="cpu", **options))
    design = (PAPER_DESIGN if recipe.options.paper else Design())._replace(**settings)
    train, dev, scored = (read_corpus(data / "slots" / corpus, p) for p in ("train", "dev", part))
    with torch_threads(1):
        model = Model([train_group(distinct(train, None, recipe), design, Job(dev))], {}, {})
    return f"{evaluate(model, scored, 1).micro:.2f}", model.submodels[0].outcome.iterations


def seeds(data):
    rows = (
        [NAMES[corpus], *(trial(data, corpus, "test", {"seed": seed}, {})[0] for seed in SEEDS)]
        for corpus in CORPORA
    )
    return table(["KD&L, micro F1 on test", *(f"Seed {seed}" for seed in SEEDS)], rows)


def ablation(data):
    rows = ([name, *trial(data, "massive-en", "dev", *change)] for name, change in CHANGES.items())
    return table(["KD&L on MASSIVE en", "Micro F1 on dev", "Epochs"], rows)


if __name__ == "__main__":
    main("table3.md", __doc__, {"seeds": seeds, "ablation": ablation})
