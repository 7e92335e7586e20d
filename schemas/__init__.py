"""Every contract: messages, detections and settings."""
