"""What a reader needs to judge a study, beyond its AUC: curves, comparisons and checks."""
