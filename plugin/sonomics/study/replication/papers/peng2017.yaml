title: Peng 2017
citation: >-
  W. Peng, C. Liu, S. Xia, D. Shao, Y. Chen, R. Liu, Z. Zhang. Thyroid nodule recognition in computed
  tomography using first order statistics. BioMedical Engineering OnLine 16, 2017.
data: 284 CT slices of 113 people, thyroids with a nodule against normal ones
model: a grid-searched support vector machine, on first-order statistics chosen by SFFS from three denoised images
published: {accuracy: 0.880, auc: 0.953}
protocol: {scheme: leave_one_out, on_all_rows: [unit_range, sffs, svm_grid]}
comparisons:
  - title: Single features
    runs:
      Entropy:
        features: [original_samplestats_Entropy]
        steps: &svm [{use: impute}, {use: unit_range}, {use: svm_grid}]
      Uniformity: {features: [original_samplestats_Uniformity], steps: *svm}
      Mean: {features: [original_samplestats_Mean], steps: *svm}
      Standard deviation: {features: [original_samplestats_StandardDeviation], steps: *svm}
      Kurtosis: {features: [original_samplestats_Kurtosis], steps: *svm}
      Skewness: {features: [original_samplestats_Skewness], steps: *svm}
  - title: Filters
    show: [roc]
    runs:
      Unfiltered:
        features: [&plain "original_samplestats_*"]
        steps: *svm
        published: {accuracy: 0.859, auc: 0.942}
      Average (A):
        features: [&a "mean*_samplestats_*"]
        steps: *svm
        published: {accuracy: 0.866, auc: 0.943}
      Median (M):
        features: [&m "median*_samplestats_*"]
        steps: *svm
        published: {accuracy: 0.873, auc: 0.949}
      Wiener (W):
        features: [&w "wiener*_samplestats_*"]
        steps: *svm
        published: {accuracy: 0.877, auc: 0.948}
      A + M + W: {steps: *svm}
  - title: After SFFS
    show: [subsets, confusion]
    runs:
      A + M + W: {published: {accuracy: 0.880, auc: 0.953}}
  - title: After SFFS, other groups
    sweep: true
    show: [subsets]
    runs:
      Unfiltered: {features: [*plain]}
      A: {features: [*a]}
      M: {features: [*m]}
      W: {features: [*w]}
      A + M: {features: [*a, *m]}
      A + W: {features: [*a, *w]}
      M + W: {features: [*m, *w]}
      All 24: {features: [*plain, *a, *m, *w]}
  - title: Classifiers, on the features of SFFS
    show: [roc]
    runs:
      SVM: {}
      BP-ANN: {steps: [{use: impute}, {use: unit_range}, {use: sffs}, {use: bp_ann}]}
      LDA: {steps: [{use: impute}, {use: unit_range}, {use: sffs}, {use: lda}]}
  - title: First order against GLCM
    runs:
      First order: {features: [*plain], steps: *svm, published: {accuracy: 0.859, auc: 0.942}}
      GLCM: {features: ["*_haralick_*"], steps: *svm, published: {accuracy: 0.813, auc: 0.900}}
descriptions:
  - {kind: means, title: The six unfiltered features, features: [*plain]}
pictures: [masked]
example_values: [*plain]
