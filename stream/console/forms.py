"""The fields of forms and addresses."""

from typing import Annotated

from fastapi import Form
from pydantic import BaseModel, ConfigDict, Field, model_validator

from schemas.values import STORABLE

Note = Annotated[Annotated[str, Field(max_length=2_000), STORABLE] | None, Form()]
Typed = Annotated[str, Field(max_length=2_000), STORABLE, Form()]


class Fields(BaseModel):
    """A browser sends the fields that were left empty too. They count as unset."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_empty(cls, fields: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in fields.items() if value != ""}
