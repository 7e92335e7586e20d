"""From a folder's or an upload's options to those of the table reader."""

from pydantic import ValidationError

from schemas.errors import UsageError
from schemas.feeds import FileOptions
from schemas.values import explain
from workers.media.posts import Columns


def columns_of(options: FileOptions) -> Columns:
    named = {name.removesuffix("_column"): getattr(options, name) for name in FileOptions.model_fields}
    try:
        return Columns.model_validate({name: named[name] for name in named.keys() - {"kind"}})
    except ValidationError as error:
        raise UsageError(explain(error)) from None
