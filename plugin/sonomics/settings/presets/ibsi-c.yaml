description: IBSI's configuration C for CT. 3D texture on 2 mm voxels, with bins of 25 HU.
resample: {spacing: 2, interpolation: linear, round: true}
resegment: {range: [-1000, 400]}
bins: {width: 25, start: -1000}
volume_bins: {width: 2.5, start: -1000}
features:
  morphology:
  spatial:
  localintensity:
  statistics:
  histogram:
  ivh:
  # All but MCC, which IBSI does not have.
  glcm-3Daveraged: &glcm [
    Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation,
    DifferenceAverage, DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2,
    InverseVariance, JointAverage, JointEnergy, JointEntropy, MaximumProbability, SumAverage,
    SumEntropy, SumSquares]
  glcm-3Dmerged: *glcm
  glrlm-3Daveraged:
  glrlm-3Dmerged:
  glszm-3D:
  gldzm-3D:
  ngtdm-3D:
  ngldm-3D:
