"""Small UDPipe models, trained on the spot."""

import gzip

from ufal import udpipe

TAGGER = "models=1;iterations=3"
PARSER = "iterations=3;hidden_layer=32;embedding_form=20;structured_interval=0"


def read_treebank(path, n_sentences=None):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return "\n\n".join(file.read().strip().split("\n\n")[:n_sentences]) + "\n\n"


def train_udpipe(conllu, path, parser=PARSER):
    reader, error = udpipe.InputFormat.newConlluInputFormat(), udpipe.ProcessingError()
    reader.setText(conllu)
    sentences, sentence = udpipe.Sentences(), udpipe.Sentence()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
    steps = ("none", TAGGER, parser)
    model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *steps, error)
    if error.occurred():
        raise RuntimeError(error.message)
    path.write_bytes(model)
    return path
