title: Nugroho 2016
citation: >-
  A. Nugroho, H. A. Nugroho, N. A. Setiawan, L. Choridah. Internal content classification of
  ultrasound thyroid nodules based on textural features. Communications in Science and Technology
  1(2), 61–69, 2016.
data: 72 ultrasound images of thyroid nodules, cystic against solid
model: a multilayer perceptron with 100 hidden units, on 42 texture features
published: {accuracy: 0.9028}
protocol: {scheme: folds, folds: 10}
comparisons:
  - title: Feature sets
    show: [metrics]
    runs:
      All 42: {published: {accuracy: 0.9028}}
      Histogram: {features: ["*_smoothness_*"]}
      GLCM: {features: ["*_glcm-*"]}
      GLRLM: {features: ["*_glrlm-*"]}
  - title: Ways of splitting
    show: [confusion]
    runs:
      Half and half:
        protocol: {scheme: holdout, test_share: 0.5}
        published: {accuracy: 0.8611}
      10-fold: {published: {accuracy: 0.9028}}
  # The paper gives no width. Weka's default is half the number of inputs and classes.
  - title: Hidden layers
    sweep: true
    show: [accuracy]
    runs:
      "1": {steps: [{use: impute}, {use: mlp, params: {layers: 1, units: 22}}]}
      "2": {steps: [{use: impute}, {use: mlp, params: {layers: 2, units: 22}}]}
      "3": {steps: [{use: impute}, {use: mlp, params: {layers: 3, units: 22}}]}
      "4": {steps: [{use: impute}, {use: mlp, params: {layers: 4, units: 22}}]}
      "5": {steps: [{use: impute}, {use: mlp, params: {layers: 5, units: 22}}]}
      "6": {steps: [{use: impute}, {use: mlp, params: {layers: 6, units: 22}}]}
      "7": {steps: [{use: impute}, {use: mlp, params: {layers: 7, units: 22}}]}
      "8": {steps: [{use: impute}, {use: mlp, params: {layers: 8, units: 22}}]}
      "9": {steps: [{use: impute}, {use: mlp, params: {layers: 9, units: 22}}]}
      "10": {steps: [{use: impute}, {use: mlp, params: {layers: 10, units: 22}}]}
  - title: Hidden units
    sweep: true
    show: [accuracy]
    runs:
      "10": {steps: [{use: impute}, {use: mlp, params: {units: 10}}]}
      "20": {steps: [{use: impute}, {use: mlp, params: {units: 20}}]}
      "30": {steps: [{use: impute}, {use: mlp, params: {units: 30}}]}
      "40": {steps: [{use: impute}, {use: mlp, params: {units: 40}}]}
      "50": {steps: [{use: impute}, {use: mlp, params: {units: 50}}]}
      "60": {steps: [{use: impute}, {use: mlp, params: {units: 60}}]}
      "70": {steps: [{use: impute}, {use: mlp, params: {units: 70}}]}
      "80": {steps: [{use: impute}, {use: mlp, params: {units: 80}}]}
      "90": {steps: [{use: impute}, {use: mlp, params: {units: 90}}]}
      "100": {steps: [{use: impute}, {use: mlp, params: {units: 100}}]}
pictures: [median]
