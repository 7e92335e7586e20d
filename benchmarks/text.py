"""Short posts a second through both text tasks, beside the usual way: two transformers pipelines.

python -m benchmarks.text POSTS.csv [COUNT]
"""

import argparse
import resource
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from schemas.messages import Post
from schemas.models import ModelSettings
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Job
from workers.analysis.posts import analyse_posts
from workers.encoders.backbones import XLM_ROBERTA, folder
from workers.learning.examples import read_examples

BATCH = 200

Analyse = Callable[[Sequence[str]], object]


def ours() -> Analyse:
    detectors = Detectors(ModelSettings(backend="openvino"))
    return lambda texts: analyse_posts(
        detectors, [Job(Post(feed="benchmark", text=text), ()) for text in texts]
    )


def pipelines() -> Analyse:
    """The same backbone for each task. Their heads are untrained, which costs the same time."""
    from transformers import pipeline

    backbone = str(folder(XLM_ROBERTA, ModelSettings()))
    terms = pipeline("token-classification", backbone, device="cpu", batch_size=16)
    sexism = pipeline("text-classification", backbone, device="cpu", batch_size=16)

    def analyse(texts: Sequence[str]) -> object:
        ordered = sorted(texts, key=len)
        return terms(ordered), sexism(ordered)

    return analyse


def report(name: str, load: Callable[[], Analyse], texts: Sequence[str]) -> None:
    started = time.perf_counter()
    analyse = load()
    analyse(texts[:1])
    ready = time.perf_counter()
    for start in range(0, len(texts), BATCH):
        analyse(texts[start : start + BATCH])
    rate = len(texts) / (time.perf_counter() - ready)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {name} | {rate:.0f} | {ready - started:.1f} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", type=Path, help="a table with a `text` column")
    parser.add_argument("count", type=int, nargs="?", default=1000)
    arguments = parser.parse_args()
    texts = [example.text for example in read_examples(arguments.posts) if example.text][: arguments.count]
    print("| | Posts a second | Seconds to the first answer | Peak MB |\n|---|---|---|---|")
    report("mediawatch, int8", ours, texts)  # first, because the peak never falls
    report("transformers pipelines, fp32", pipelines, texts)


if __name__ == "__main__":
    main()
