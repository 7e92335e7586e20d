"""An S3 bucket as the media store: the `[bucket]` table of `mediawatch.toml`."""

from pydantic import Field, SecretStr

from schemas.values import Frozen


class BucketSettings(Frozen):
    url: str = Field(pattern=r"^s3://[^/]+(/.*)?$")
    """`s3://BUCKET` or `s3://BUCKET/PREFIX`. The bucket must exist."""
    endpoint: str | None = Field(None, pattern=r"^https?://")
    """The address of a server other than Amazon's."""
    region: str | None = None
    """Unset, `AWS_REGION`, or else us-east-1."""
    access_key_id: str | None = None
    """Unset, the `AWS_*` variables, or else the role of the machine or pod."""
    secret_access_key: SecretStr | None = None
    """The secret of that key."""
