# Radiomic features are skewed, strongly correlated, and mostly weak. Normal scores remove the
# skew, and a penalty for each family keeps many weak features from drowning a few good ones.
format: 1
steps:
  - use: screen
  - use: normal_scores
  - use: family_logistic
calibrate: true
