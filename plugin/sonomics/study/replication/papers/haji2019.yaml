title: Haji 2019
citation: >-
  S. O. Haji, R. Z. Yousif. A novel run-length based wavelet features for screening thyroid nodule
  malignancy. Brazilian Archives of Biology and Technology 62, 2019.
data: 100 whole ultrasound frames of thyroid nodules, malignant against benign
model: an RBF support vector machine, on the wavelet run features with ANOVA p < 0.001
published: {accuracy: 0.98}
protocol: {scheme: folds, folds: 10, averaged: true, on_all_rows: [anova]}
comparisons:
  - title: Classifiers, without and with wavelets
    show: [roc]
    runs:
      SVM, no wavelets:
        features: &plain ["*_ShortRun*", "*_LongRun*", "*_Run*", "*_GrayLevel*"]
        steps: [{use: impute}, {use: z_score}, {use: svm}]
        published: {accuracy: 0.97}
      SVM, selected: {published: {accuracy: 0.98}}
      Tree, no wavelets:
        features: *plain
        steps: [{use: impute}, {use: tree}]
        published: {accuracy: 0.93}
      Tree, selected:
        steps: [{use: impute}, {use: anova, params: {alpha: 0.001}}, {use: tree}]
        published: {accuracy: 0.96}
descriptions:
  - {kind: p_values, title: ANOVA of the 45 features, features: ["*"], alpha: 0.001}
  - kind: spread
    title: A feature that passed in the paper (LRE), and one that failed (RLN)
    features: ["*_LongRunEmphasis", "*_RunLengthNonUniformity"]
pictures: [equalised]
unmeasured:
  - The paper classified whole frames, whose burnt-in text and machine settings can give the class away. Here the frame is the box around the outline.
