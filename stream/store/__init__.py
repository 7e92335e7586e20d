"""Postgres and the media store."""
