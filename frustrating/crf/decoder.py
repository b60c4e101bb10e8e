"""Inference under hard constraints: best paths, marginals and the probability of a span.

One recurrence serves them all, with ⊕ as max for Viterbi and as log-sum-exp for probabilities:

    table[t, j] = score[t, j] + ⊕_i (table[t - 1, i] + transitions[i, j])

Whatever is forbidden scores -inf. Logarithms keep the result exact for scores of any size.
"""

import heapq
import math
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from frustrating.arrays import Bools, Floats, Ints
from frustrating.kernels import Fields, job_of, portable_kernel
from frustrating.kernels.simd import LANES, exp, filled, load, maximum, padded, store


class Chain(NamedTuple):
    transitions: Floats  # (states, states padded)
    start: Floats  # (states,): 0 or -inf
    end: Floats  # (states,): 0 or -inf

    @staticmethod
    def of(scores: Floats, legal: Bools, may_start: Bools, may_end: Bools) -> Chain:
        transitions = np.full((len(scores), padded(len(scores))), -np.inf)
        transitions[:, : len(scores)] = np.where(legal, scores, -np.inf)
        return Chain(transitions, np.where(may_start, 0, -np.inf), np.where(may_end, 0, -np.inf))

    def reversed(self) -> Chain:
        scores = self.transitions[:, : len(self.start)].T
        return Chain.of(scores, scores > -np.inf, self.end == 0, self.start == 0)


@portable_kernel
def best_paths(scores: Floats, starts: Ints, chain_fields: Fields, path: Ints) -> int:
    """Fill `path` for each sentence. Gives the first that has no finite path, or -1."""
    chain = Chain(*chain_fields)
    table = np.empty((len(scores) + 1, chain.transitions.shape[1]))
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        if first == end:
            continue
        _fill_table(scores[first:end], chain, False, table)
        best, state = -math.inf, 0
        for last in range(len(chain.end)):
            if table[end - first - 1, last] + chain.end[last] > best:
                best, state = table[end - first - 1, last] + chain.end[last], last
        if not math.isfinite(best):
            return sentence
        path[end - 1] = state
        _trace_back(table, chain, path[first:end])
    return -1


@portable_kernel
def _fill_table(scores: Floats, chain: Chain, summing: bool, table: Floats) -> None:
    """The recurrence. `table` is (tokens + 1, states padded); its last row is working space."""
    n_states, transitions, spare = len(chain.start), chain.transitions, len(scores)
    for j in range(n_states):
        table[0, j] = chain.start[j] + scores[0, j]
    for t in range(1, len(scores)):
        for column in range(0, n_states, LANES):
            best = filled(table, -math.inf)
            for i in range(n_states):
                best = maximum(best, load(transitions, (i, column)) + table[t - 1, i])
            store(table, (t, column), best)
            if summing:
                shift, mass = maximum(best, -1e308), filled(table, 0.0)
                for i in range(n_states):
                    mass += exp(load(transitions, (i, column)) + table[t - 1, i] - shift)
                store(table, (spare, column), mass)
        for j in range(n_states):
            table[t, j] += scores[t, j] + (math.log(table[spare, j]) if summing else 0.0)


@portable_kernel
def _trace_back(table: Floats, chain: Chain, path: Ints) -> None:
    """Fill in the best way to reach the last state of `path`."""
    for t in range(len(path) - 2, -1, -1):
        best = -math.inf
        for i in range(len(chain.start)):
            score = table[t, i] + chain.transitions[i, path[t + 1]]
            if score > best:
                best, path[t] = score, i


class Posterior:
    """The distribution over the legal paths of one sentence, which has at least one token."""

    def __init__(self, scores: Floats, chain: Chain, reversed_chain: Chain) -> None:
        # A token's scores can all move together. Near 0, the table keeps the most digits.
        self._scores = scores - scores.max(axis=1, keepdims=True)
        self._chain, self._reversed_chain = chain, reversed_chain
        self._transitions = chain.transitions[:, : scores.shape[1]]

    def _table(self, scores: Floats, chain: Chain, summing: bool) -> Floats:
        table = np.empty((len(scores) + 1, chain.transitions.shape[1]))
        with job_of(*scores.shape):
            _fill_table(np.ascontiguousarray(scores), chain, summing, table)
        return table[:-1]

    @cached_property
    def _forward(self) -> Floats:
        return self._table(self._scores, self._chain, True)[:, : len(self._transitions)]

    @cached_property
    def _backward(self) -> Floats:
        """Like the forward table, it includes the token's own score."""
        table = self._table(self._scores[::-1], self._reversed_chain, True)
        return table[::-1, : len(self._transitions)]

    @cached_property
    def _log_partition(self) -> float:
        return float(np.logaddexp.reduce(self._forward[-1] + self._chain.end))

    def _probability(self, log_mass: float) -> float:
        return math.exp(min(0.0, log_mass - self._log_partition))

    def marginals(self) -> Floats:
        """(tokens, states)."""
        logs = self._forward + self._backward - np.where(self._scores > -np.inf, self._scores, 0)
        shares = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def path_probability(self, path: Ints) -> float:
        edges = self._chain.start[path[0]] + self._chain.end[path[-1]]
        emitted = self._scores[np.arange(len(path)), path].sum()
        return self._probability(edges + emitted + self._transitions[path[:-1], path[1:]].sum())

    def run_probability(self, start: int, end: int, states: Ints, joined: Bools) -> float:
        """The chance that tokens `start` to `end` - 1 are in `states`, each `joined` (states,
        states) to the next, and that neither neighbour is joined to them."""
        add = np.logaddexp.reduce
        transitions = self._transitions
        entering = np.where(joined[:, states], -np.inf, transitions[:, states])
        mass = (
            add(self._forward[start - 1, :, None] + entering)
            if start
            else self._chain.start[states]
        )
        within = np.where(joined[states], transitions[states], -np.inf)[:, states]
        for t in range(start, end - 1):
            mass = add((mass + self._scores[t, states])[:, None] + within)
        mass = mass + self._scores[end - 1, states]
        if end == len(self._scores):
            return self._probability(add(mass + self._chain.end[states]))
        leaving = np.where(joined[states], -np.inf, transitions[states])
        return self._probability(add(mass + add(leaving + self._backward[end], axis=1)))

    def n_best(self, n: int) -> Iterator[tuple[Ints, float]]:
        """Up to `n` paths with their probabilities, best first.

        A path is the best one that ends in a given way. Each one found offers new endings: its
        own from some token on, with another state just before (Soong and Huang, 1991).
        """
        table = self._table(self._scores, self._chain, False)
        prefixes = table[:, : len(self._transitions)]
        queue: list[tuple[float, int, int, int, Ints]] = []
        hopeless = -np.inf  # enough paths in the queue score at least this
        ticket = count()  # breaks ties

        def offer(totals: Floats, first_token: int, parent: Ints) -> None:
            flat = totals.ravel()
            best = np.argpartition(-flat, n)[:n] if len(flat) > n else np.arange(len(flat))
            for index in np.sort(best[flat[best] > hopeless]).tolist():
                token, state = divmod(index, totals.shape[1])
                heapq.heappush(
                    queue, (-flat[index], next(ticket), first_token + token, state, parent)
                )

        offer(prefixes[-1:] + self._chain.end, len(table) - 1, np.zeros(len(table), np.int32))
        while queue and n:
            cost, _, token, state, parent = heapq.heappop(queue)
            path = parent.copy()
            path[token] = state
            with job_of(token):
                _trace_back(table, self._chain, path[: token + 1])
            yield path, self._probability(-cost)
            n -= 1
            if token and n:
                taken = (np.arange(token), path[:token])
                ways = prefixes[:token] + self._transitions.T[path[1 : token + 1]]
                ways -= ways[taken][:, None] + cost
                ways[taken] = -np.inf
                offer(ways, 0, path)
            if len(queue) > 2 * n:
                queue[:] = heapq.nsmallest(n, queue)
                hopeless = -queue[-1][0] if queue else hopeless
