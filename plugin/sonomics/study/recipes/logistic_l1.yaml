# The lasso, which keeps a short list of features.
format: 1
steps:
  - use: screen
  - use: normal_scores
  - use: elastic_net
    params: {l1_ratio: 1, warm_start: true}
    tune: {penalty: [0.16, 0.08, 0.04, 0.02, 0.01, 0.005]}
calibrate: true
