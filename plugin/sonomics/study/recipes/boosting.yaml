# Gradient-boosted shallow trees. The inner folds only calibrate and place the threshold.
format: 1
steps:
  - use: screen
  - use: impute
  - use: boosting
inner_folds: 3
calibrate: true
