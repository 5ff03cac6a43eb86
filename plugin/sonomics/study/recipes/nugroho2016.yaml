# Nugroho 2016: no selection, and Weka's multilayer perceptron, which scales its own inputs.
format: 1
settings: nugroho2016
steps:
  - use: impute
  - use: mlp
    params: {units: 100, layers: 1}
