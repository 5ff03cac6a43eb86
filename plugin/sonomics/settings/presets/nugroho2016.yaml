description: Nugroho 2016, ultrasound. 9 histogram, 22 co-occurrence and 11 run features after a median.
images: [median]
features:
  smoothness:
  glcm-fixed256:
    # Haralick's 14, Soh and Tsatsoulis' 5, and Clausi's 3.
    [JointEnergy, Contrast, Correlation, SumSquares, Idm, SumAverage, SumEntropy, ClusterTendency,
     JointEntropy, DifferenceVariance, DifferenceEntropy, Imc1, Imc2, MCC,
     Autocorrelation, DifferenceAverage, ClusterShade, ClusterProminence, MaximumProbability,
     Id, Idn, Idmn]
  glrlm-fixed256:
    # Galloway's 5, Chu's 2, and Dasarathy and Holder's 4.
    [ShortRunEmphasis, LongRunEmphasis, GrayLevelNonUniformity, RunLengthNonUniformity, RunPercentage,
     LowGrayLevelRunEmphasis, HighGrayLevelRunEmphasis,
     ShortRunLowGrayLevelEmphasis, ShortRunHighGrayLevelEmphasis,
     LongRunLowGrayLevelEmphasis, LongRunHighGrayLevelEmphasis]
