"""The small types that every contract is made of."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

Kind = Literal["scan", "post", "segment", "webcam"]
Task = Literal["advert", "sexism", "smoking", "tobacco_term", "rating"]
SearchTask = Annotated[str, Field(pattern="^search:[a-z0-9_-]+$")]
"""A saved search that runs as a detector."""

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace what Postgres cannot hold, one character for one, so that offsets stay true."""
    return _UNSTORABLE.sub("\ufffd", text)


def _storable_if_text(value: object) -> object:
    return storable(value) if isinstance(value, str) else value


STORABLE = BeforeValidator(_storable_if_text)

Label = Annotated[str, Field(max_length=2_000), STORABLE]
FeedName = Annotated[str, Field(min_length=1, max_length=200), STORABLE]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Frozen(BaseModel):
    """A value that cannot change, and that refuses fields it does not know."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )


def explain(error: ValidationError) -> str:
    """Say which fields are wrong and why, without quoting their values, which may be private."""
    faults = [(".".join(map(str, fault["loc"])), _plainly(fault["msg"])) for fault in error.errors()[:5]]
    return "; ".join(f"{field[:100]}: {why[:200]}" if field else why[:200] for field, why in faults)


def _plainly(why: str) -> str:
    return why.removeprefix("Value error, ").replace("valid tuple", "list")
