# A random forest. Nothing is tuned, so the inner folds only calibrate and place the threshold.
format: 1
steps:
  - use: screen
  - use: impute
  - use: forest
inner_folds: 3
calibrate: true
