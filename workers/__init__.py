"""Pure analysis: media in, detections out. No Kafka, SQL or HTTP."""

import os

# Read when the libraries are first imported, so it must be set before any of them.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
