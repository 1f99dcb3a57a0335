"""The BERT stage on CUDA beside a transformers pipeline on a network of the same shape.

python -m benchmarks.gpu TWEETS      (any file that `earmuff score` reads)

It needs only the library and its shipped bundle: no broker, and no model hub.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import transformers
from safetensors.numpy import load_file

from benchmarks.timing import median_seconds
from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.formats.files import read_rows
from earmuff.members.bert.member import Bert
from earmuff.members.device import Runtime, choose_device, usable_cores
from earmuff.members.specs import BertSpec
from earmuff.reading.passages import Passages
from earmuff.reading.tokeniser import Tokeniser
from earmuff.records.record import Record
from earmuff.records.shape import Shape


def main(path: Path, asked: str = "cuda", count: int = 200_000) -> None:
    device, bundle = choose_device(asked), Bundle.open(SHIPPED)
    spec, tokeniser = (
        bundle.manifest.kinds["tweet"].members["bert"],
        Tokeniser(bundle.vocabulary(), bundle.lexicon()),
    )
    assert isinstance(spec, BertSpec)
    records = (row.read(Shape(), "tweet") for row in read_rows(path, Shape()))
    texts = [record.text for record in records if isinstance(record, Record)][:count]

    def predict(bert: Bert, texts: list[str]) -> np.ndarray:
        whole = Passages.whole(tokeniser.tokenise(texts, "tweet"))
        return bert.predict(
            whole.take(np.flatnonzero(whole.lengths)).most_salient(None, spec.max_pieces)
        ).probability("label")

    ours, on_cpu = (
        Bert(spec, SHIPPED, tokeniser.vocabulary, Runtime(d, usable_cores())) for d in (device, "cpu")
    )
    agreement = np.mean((predict(ours, texts) >= 0.5) == (predict(on_cpu, texts) >= 0.5))
    many = texts * (count // len(texts))
    rate = len(many) / median_seconds(partial(predict, ours, many), 3)

    weights = load_file(SHIPPED / spec.weights)
    inner, width = weights["layers.0.expand.weight"].shape
    shape = transformers.BertConfig(
        vocab_size=len(tokeniser.vocabulary),
        hidden_size=width,
        intermediate_size=inner,
        num_hidden_layers=sum(name.endswith("expand.weight") for name in weights),
        num_attention_heads=spec.attention_heads,
    )
    model, tokenizer = (
        transformers.BertForSequenceClassification(shape),
        transformers.BertTokenizer(tokeniser.vocabulary.ids),
    )
    pipeline = transformers.pipeline(
        "text-classification", model, tokenizer=tokenizer, device=device, batch_size=256
    )
    theirs = len(texts) / median_seconds(partial(pipeline, sorted(texts, key=len), truncation=True), 3)
    print(f"earmuff: {rate:,.0f} tweets a second; pipeline: {theirs:,.0f}; ratio {rate / theirs:.1f}")
    print(f"labels equal to the CPU's: {agreement:.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
