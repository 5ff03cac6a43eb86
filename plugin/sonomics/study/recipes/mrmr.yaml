# The usual radiomics signature: drop repeats, choose a few features, and fit a logistic model.
format: 1
steps:
  - use: screen
  - use: normal_scores
  - use: redundancy
  - use: mrmr
    tune: {count: [5, 10, 20]}
  - use: ridge
    params: {C: 0.1}
calibrate: true
