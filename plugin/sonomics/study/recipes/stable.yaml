# The default recipe, on the features that hold up when the outline changes.
format: 1
steps:
  - use: stability
  - use: screen
  - use: normal_scores
  - use: family_logistic
calibrate: true
