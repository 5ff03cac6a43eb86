description: Gayana 2015, ultrasound. 5 co-occurrence features, and 80 of a bank of Gabor filters.
texture: {plane_axis: 0}
features:
  glcm-fixed256: [Autocorrelation, Correlation, SumSquares, ClusterProminence, ClusterShade]
images:
  - original
  - {filters: [gaborbank], features: [response]}
