# Gayana 2015: the better of its two classifiers, on all the features.
format: 1
settings: gayana2015
steps:
  - use: impute
  - use: tree
    params: {min_samples_split: 10}
