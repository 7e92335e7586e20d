"""Learning from labelled files, and measuring what was learnt."""
