"""A small synthetic feed to try mediawatch on."""
