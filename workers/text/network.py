"""XLM-RoBERTa with its adapter, as torch runs it."""

from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model, set_peft_model_state_dict
from safetensors.torch import load_file
from transformers import XLMRobertaModel
from transformers.utils import logging

SPELLING_LAYERS = 3


class Network(torch.nn.Module):
    """Gives each token an early state, which still tells how a word is spelt, beside its last one.

    Fine-tuning wears the last state down to what the shipped tasks need; new terms need the early one.
    """

    def __init__(self, model: XLMRobertaModel) -> None:
        super().__init__()
        self.model = model
        del model.embeddings.word_embeddings  # see `Embeddings`

    def forward(self, embedded: torch.Tensor) -> torch.Tensor:
        padding = embedded.abs().sum(dim=-1) == 0
        mask = padding[:, None, None].to(embedded.dtype) * -10_000
        types = torch.zeros_like(padding, dtype=torch.int64)
        hidden = self.model.embeddings(inputs_embeds=embedded, token_type_ids=types)
        for layer in self.model.encoder.layer[:SPELLING_LAYERS]:
            hidden = layer(hidden, mask)
        early = hidden
        for layer in self.model.encoder.layer[SPELLING_LAYERS:]:
            hidden = layer(hidden, mask)
        return torch.cat([early, hidden], dim=-1)


def adapted(backbone: Path, rank: int) -> PeftModel:
    """The backbone with a new adapter on every linear layer."""
    logging.set_verbosity_error()  # it would list the language-model head, which is left out on purpose
    logging.disable_progress_bar()
    model = XLMRobertaModel.from_pretrained(backbone, add_pooling_layer=False, dtype=torch.float32)
    layers = ["query", "key", "value", "dense"]
    return get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers))


def load_network(backbone: Path, adapter: Path) -> Network:
    weights = load_file(adapter)
    model = adapted(backbone, rank=min(next(iter(weights.values())).shape))
    set_peft_model_state_dict(model, weights)
    return Network(model.merge_and_unload()).eval()
