"""From prompts, embeddings and labels to the cascade's heads. No file is read but the prompts'."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from schemas.errors import UsageError
from workers.encoders import Encoders
from workers.learning.heads import fitted, nudged, prompted, read_prompts
from workers.learning.material import Labels
from workers.picture import Vectors
from workers.smoking.heads import OTHER, SMOKING, Heads

# More freedom fits the labelled pictures' source better, and other sources worse.
CONFIRM_FREEDOM = 1.0
FILTER_FREEDOM = 2.0
_TEMPLATES = ("a photo of {}.",)


def prompted_heads(encoders: Encoders, path: Path) -> Heads:
    products = read_prompts(path)
    other = products.pop(OTHER, None)
    if not (other and products):
        raise UsageError(f"{path}: needs a list named `{OTHER}`, and one for each product")
    both = {OTHER: other, SMOKING: [prompt for prompts in products.values() for prompt in prompts]}
    product = prompted(products, encoders.siglip.embed_prompts, _TEMPLATES)
    return Heads(
        filter=prompted(both, encoders.clip.embed_prompts, _TEMPLATES),
        confirm=prompted(both, encoders.siglip.embed_prompts, _TEMPLATES),
        # The more prompts a product has, the commoner it is taken to be.
        product=replace(product, bias=np.log([len(each) for each in products.values()], dtype=np.float32)),
    )


def taught(heads: Heads, clip: Vectors, siglip: Vectors, labels: Labels, *, calibrate: bool) -> Heads:
    """Fit heads near the given ones. Those straight from prompts need to be calibrated; others do not."""
    fit = fitted if calibrate else nudged
    confirm = fit(heads.confirm, siglip, labels, freedom=CONFIRM_FREEDOM)
    # The filter learns as much from SigLIP2 as from the labels, so that it passes on what is in doubt.
    targets = (confirm.probabilities(siglip) + np.stack([~labels, labels], axis=1)) / 2
    return Heads(fit(heads.filter, clip, targets, freedom=FILTER_FREEDOM), confirm, heads.product)
