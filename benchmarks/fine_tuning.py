"""The encoders' peer: a plain script that fine-tunes all of a Hugging Face encoder.

    python benchmarks/fine_tuning.py DATA ENCODER [--rate X] [--epochs N] [--steps N]

Like Daume, it is told the domain: it has a shared head and one for each domain, gives a domain only
its own tags, and decodes legal paths. Batches hold sentences of like length, and it runs in
bfloat16 where ours does. It prints `trained` when the fit is over, and then one line of JSON. With
--steps, it stops early and reports only the time of a step.
"""

import argparse
import json
import random
import time
from pathlib import Path

import numpy as np
import torch
from seqeval.metrics import f1_score
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

BATCH = 32


def read(folder, part):
    return list(map(json.loads, Path(folder, f"{part}.jsonl").read_text("utf-8").splitlines()))


class SlotTagger(torch.nn.Module):
    def __init__(self, name, train):
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        self.encoder = AutoModel.from_pretrained(name)
        self.tags = sorted({tag for row in train for tag in row["tags"]})
        self.domains = sorted({row["domain"] for row in train})
        width, n_tags = self.encoder.config.hidden_size, len(self.tags)
        self.shared = torch.nn.Linear(width, n_tags)
        self.own = torch.nn.Parameter(torch.zeros(len(self.domains), width, n_tags))
        self.mask = torch.full((len(self.domains), n_tags), -1e4)
        for domain, tag in {(row["domain"], tag) for row in train for tag in row["tags"]}:
            self.mask[self.domains.index(domain), self.tags.index(tag)] = 0

    def forward(self, rows):
        """(words, tags): log probabilities, from each word's first piece."""
        words = [row["tokens"] for row in rows]
        pieces = self.tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        domains = [self.domains.index(row["domain"]) for row in rows]
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            states = self.encoder(**pieces).last_hidden_state
            states = torch.nn.functional.dropout(states, 0.1, self.training)
            scores = self.shared(states) + states @ self.own[domains]
        scores = scores.float() + self.mask[domains][:, None]
        firsts = [
            (n, pieces.word_to_tokens(n, word).start)
            for n, own in enumerate(words)
            for word in range(len(own))
        ]
        return scores[tuple(torch.tensor(firsts).T)].log_softmax(-1)


def batches_of(rows):
    rows = sorted(rows, key=lambda row: (len(row["tokens"]), random.random()))
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    return random.sample(batches, len(batches))


def best_legal_path(scores, tags, penalties):
    best, pointers = scores[0] + penalties[tags.index("O")], []
    for row in scores[1:]:
        steps = best[:, None] + penalties
        pointers.append(steps.argmax(axis=0))
        best = steps.max(axis=0) + row
    path = [best.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return [tags[tag] for tag in reversed(path)]


@torch.inference_mode()
def micro_f1(model, rows):
    tags, gold, predicted = model.eval().tags, [], []
    penalties = np.array([[-1e9 * (b[0] == "I" and a[1:] != b[1:]) for b in tags] for a in tags])
    for batch in batches_of(rows):
        for row, scores in zip(
            batch, model(batch).split([len(row["tags"]) for row in batch]), strict=True
        ):
            gold.append(row["tags"])
            predicted.append(best_legal_path(scores.numpy(), tags, penalties))
    return 100 * f1_score(gold, predicted)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data")
    parser.add_argument("encoder")
    parser.add_argument("--rate", type=float, default=5e-5)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--steps", type=int)
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    train = read(options.data, "train")
    model = SlotTagger(options.encoder, train).train()
    batches = [batch for _ in range(options.epochs) for batch in batches_of(train)]
    heads = {"params": [model.own, *model.shared.parameters()], "lr": 2e-3}
    groups = [{"params": model.encoder.parameters()}, heads]
    optimiser = torch.optim.AdamW(groups, options.rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    seconds = []
    for batch in batches[: options.steps]:
        started = time.perf_counter()
        gold = torch.tensor([model.tags.index(tag) for row in batch for tag in row["tags"]])
        torch.nn.functional.nll_loss(model(batch), gold).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        seconds.append(time.perf_counter() - started)
    print("trained", flush=True)
    results = {"steps": len(batches), "step": float(np.median(seconds))}
    if not options.steps:
        results |= {part: micro_f1(model, read(options.data, part)) for part in ("dev", "test")}
    print(json.dumps(results))


if __name__ == "__main__":
    main()
