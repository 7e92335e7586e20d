"""The ways in: from what users have to accepted items."""
