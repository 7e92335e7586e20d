"""The pretrained models that everything else is built on, each pinned to one revision."""

from dataclasses import dataclass
from pathlib import Path

from schemas.errors import ServiceError, UsageError
from schemas.models import ModelSettings


@dataclass(frozen=True)
class Backbone:
    name: str
    """Its Hugging Face name."""
    revision: str
    files: tuple[str, ...]
    """The files that are needed. A repository often holds the same weights in several formats."""

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"


OPEN_CLIP_WEIGHTS = "open_clip_model.safetensors"
_OPEN_CLIP_FILES = ("open_clip_config.json", OPEN_CLIP_WEIGHTS)
_TOKENIZER_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")

CLIP = Backbone(
    "timm/vit_base_patch32_clip_224.openai", "a6f597a30f7b82c51704746581f9a4e41421e878", _OPEN_CLIP_FILES
)
SIGLIP = Backbone("timm/ViT-B-16-SigLIP2", "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa", _OPEN_CLIP_FILES)
SIGLIP_TOKENIZER = Backbone(
    "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", _TOKENIZER_FILES
)
MULTILINGUAL_CLIP = Backbone(
    "sentence-transformers/clip-ViT-B-32-multilingual-v1",
    "58edf8cada9e398793dca955574a48cbb7f18be2",
    (
        *_TOKENIZER_FILES,
        "model.safetensors",
        "modules.json",
        "sentence_bert_config.json",
        "1_Pooling/config.json",
        "2_Dense/config.json",
        "2_Dense/model.safetensors",
    ),
)
XLM_ROBERTA = Backbone(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    (*_TOKENIZER_FILES, "model.safetensors"),
)


def folder(backbone: Backbone, settings: ModelSettings) -> Path:
    """Where the backbone's files are. Missing ones are downloaded; the others cost no request."""
    if settings.backbones:
        return _chosen_folder(backbone, settings.backbones / backbone.name)

    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(backbone.name, file, revision=backbone.revision) for file in backbone.files]
    except Exception as error:  # the hub raises its own errors, its HTTP client's and the disk's
        raise ServiceError(
            f"{backbone.name}: could not be downloaded from Hugging Face ({error}); "
            "try again, or set models.backbones to a folder that holds it"
        ) from error
    return Path(paths[0].removesuffix(backbone.files[0]))


def _chosen_folder(backbone: Backbone, path: Path) -> Path:
    if missing := [file for file in backbone.files if not (path / file).is_file()]:
        raise UsageError(
            f"{path}: lacks {', '.join(missing)}; fill it with "
            f"`hf download {backbone.name} --revision {backbone.revision} --local-dir {path}`"
        )
    return path
