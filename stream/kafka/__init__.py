"""The broker: how to reach it, its topics, and sending to them."""
