title: Gayana 2015
citation: >-
  H. B. Gayana, S. Nanda. Classification of thyroid nodules in ultrasound images using kNN and
  decision tree. International Research Journal of Engineering and Technology, 125–129, 2015.
data: 43 ultrasound images of thyroid nodules, benign against malignant, of which 17 were the test
model: a decision tree, on 5 co-occurrence and 80 Gabor features
published: {accuracy: 1.0}
protocol: {scheme: holdout, test_share: 0.4}
comparisons:
  - title: Classifiers
    show: [roc, confusion]
    runs:
      kNN:
        steps: [{use: impute}, {use: knn}]
        published: {accuracy: 0.82353}
      Decision tree: {published: {accuracy: 1.0}}
descriptions:
  - {kind: ranges, title: Range of the GLCM features, features: ["*_glcm-*"]}
  - {kind: ranges, title: Range of the Gabor features, features: ["gaborbank-*"]}
pictures: [masked, gabor]
