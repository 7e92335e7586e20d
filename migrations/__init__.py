"""Numbered, forward-only SQL files. `stream.store.migrate` applies them."""
