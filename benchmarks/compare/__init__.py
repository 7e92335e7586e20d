"""mediawatch beside what its users would otherwise build, on the same inputs and cores."""
