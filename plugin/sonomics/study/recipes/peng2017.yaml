# Peng 2017: its best model, which selects among the statistics of the three denoised images.
format: 1
settings: peng2017
features: ["mean*_samplestats_*", "median*_samplestats_*", "wiener*_samplestats_*"]
steps:
  - use: impute
  - use: unit_range
  - use: sffs
    params: {neighbours: 3}
  - use: svm_grid
# These folds only place the threshold, and each of them repeats both searches.
inner_folds: 3
