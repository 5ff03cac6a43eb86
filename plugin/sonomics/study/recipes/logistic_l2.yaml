# One ridge penalty for all the features.
format: 1
steps:
  - use: screen
  - use: normal_scores
  - use: ridge
    tune: {C: [0.001, 0.003, 0.01, 0.03, 0.1, 1]}
calibrate: true
