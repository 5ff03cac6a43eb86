# Ardakani 2018: its best model, with the 3-sigma normalisation, FFPA, and LDA + 1-NN.
format: 1
settings: ardakani2018
features: ["*_mazda-3sigma_*"]
steps:
  - use: ffpa
    params: {count: 10}
  - use: impute
  - use: z_score
  - use: lda_projection
  - use: knn
    params: {n_neighbors: 1}
