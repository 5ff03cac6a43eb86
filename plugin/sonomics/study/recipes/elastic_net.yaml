# The L1 share of the penalty drops weak features, and the L2 share averages correlated ones.
format: 1
steps:
  - use: screen
  - use: normal_scores
  - use: elastic_net
    params: {l1_ratio: 0.5, warm_start: true}
    # Strongest first: a tie goes to the simpler model, and each fit starts from the one before.
    tune: {penalty: [0.32, 0.16, 0.08, 0.04, 0.02, 0.01]}
calibrate: true
