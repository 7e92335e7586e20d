"""From reviews to a candidate, from a candidate to the live model, and from there back over the archive."""
