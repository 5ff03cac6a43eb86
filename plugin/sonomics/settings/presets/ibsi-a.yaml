description: IBSI's configuration A for CT. Texture within slices, on the scan's own grid.
resegment: {range: [-500, 400]}
bins: {width: 25, start: -500}
features:
  morphology:
  spatial:
  localintensity:
  statistics:
  histogram:
  ivh:
  # All but MCC, which IBSI does not have.
  glcm-2Daveraged: &glcm [
    Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation,
    DifferenceAverage, DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2,
    InverseVariance, JointAverage, JointEnergy, JointEntropy, MaximumProbability, SumAverage,
    SumEntropy, SumSquares]
  glcm-2Dmerged: *glcm
  glcm-2.5Daveraged: *glcm
  glcm-2.5Dmerged: *glcm
  glrlm-2Daveraged:
  glrlm-2Dmerged:
  glrlm-2.5Daveraged:
  glrlm-2.5Dmerged:
  glszm-2D:
  glszm-2.5D:
  gldzm-2D:
  gldzm-2.5D:
  ngtdm-2D:
  ngtdm-2.5D:
  ngldm-2D:
  ngldm-2.5D:
