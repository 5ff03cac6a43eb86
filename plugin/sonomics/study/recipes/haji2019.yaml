# Haji 2019: the better of its two classifiers, on the features that pass an ANOVA.
format: 1
settings: haji2019
steps:
  - use: impute
  - use: anova
    params: {alpha: 0.001}
  - use: z_score
  - use: svm
