"""When two advert pages show the same creative."""

MOST_DIFFERENT_BITS = 64
"""Two fingerprints of one creative differ in no more than this many of their 256 bits."""
MOST_COSINE_DISTANCE = 0.2
"""Nor are their CLIP embeddings further apart. In a large archive, layouts also agree by chance."""
