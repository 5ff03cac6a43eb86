"""The reports of a replicated paper, and of the ranking of all."""
