"""Seeded changes that make a clean corpus look typed. Gold spans move with their words."""

import random
import re
import string

from frustrating import Corpus
from frustrating.corpus.column import TextColumn
from frustrating.corpus.tokenizers import UNSPACED

ENDINGS = [".", ".", "?", "!", "...", "!!", "?!", " 🙏", "😀", " :)"]
CHINESE_ENDINGS = ["。", "。", "？", "！", "……", "🙏"]
PAUSES = [",", ",", ",", " -", ";", "...", " 🙂"]


def respelt(corpus, change):
    tokens = [[change(token) for token in sentence] for sentence in corpus.tokens]
    return Corpus.of(tokens, corpus.tags, corpus.domains)


def with_typos(corpus, seed=0):
    """One wrong letter in a fifth of the words of four letters or more."""
    chance = random.Random(seed)

    def change(word):
        if len(word) < 4 or not word.isalpha() or chance.random() >= 0.2:
            return word
        at = chance.randrange(len(word))
        letter = chance.choice(string.ascii_lowercase.replace(word[at], ""))
        return word[:at] + letter + word[at + 1 :]

    return respelt(corpus, change)


def as_text(corpus, seed=None):
    """The tokens joined into text. With a `seed`, each sentence gets a final mark, half get one
    outside their spans, and a fifth are put in quotation marks."""
    chance, sentences, tags, texts = random.Random(seed), [], [], []
    for tokens, own in zip(corpus.tokens, corpus.tags, strict=True):
        is_chinese = any(map(UNSPACED.search, tokens))
        pairs = [(" " + token, tag) for token, tag in zip(tokens, own, strict=True)]
        if seed is not None:
            gaps = [at for at in range(1, len(own)) if not own[at].startswith("I-")]
            if gaps and chance.random() < 0.5:
                pause = "，" if is_chinese else chance.choice(PAUSES)
                pairs.insert(chance.choice(gaps), (pause, "O"))
            pairs.append((chance.choice(CHINESE_ENDINGS if is_chinese else ENDINGS), "O"))
            if chance.random() < 0.2:
                opening, closing = chance.choice(['""', "“”"])
                pairs = [
                    (opening, "O"),
                    (pairs[0][0].strip(), pairs[0][1]),
                    *pairs[1:],
                    (closing, "O"),
                ]
        text = "".join(piece for piece, _ in pairs).strip()
        texts.append(re.sub(r"(?<![!-~]) | (?![!-~])", "", text) if is_chinese else text)
        sentences.append([piece.strip() for piece, _ in pairs])
        tags.append([tag for _, tag in pairs])
    plain = Corpus.of(sentences, tags, corpus.domains)
    return Corpus.of(TextColumn(plain.tokens, texts), plain.tags, plain.domains)
