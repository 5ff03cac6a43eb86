"""Which of our columns holds each row of IBSI 1's reference tables."""

import re

_DISTRIBUTION = """
    mean Mean  var Variance  skew Skewness  kurt ExcessKurtosis  median Median  min Minimum
    p10 10Percentile  p90 90Percentile  max Maximum  iqr InterquartileRange  range Range
    mad MeanAbsoluteDeviation  rmad RobustMeanAbsoluteDeviation  medad MedianAbsoluteDeviation
    cov CoefficientOfVariation  qcod QuartileCoefficientOfDispersion
"""
_LEVELS = """
    glnu GrayLevelNonUniformity  glnu_norm GrayLevelNonUniformityNormalized
    gl_var GrayLevelVariance
"""
_ZONES = f"""{_LEVELS}
    lgze LowGrayLevelZoneEmphasis  hgze HighGrayLevelZoneEmphasis  z_perc ZonePercentage
"""
_NAMES = {
    ("morph", "morphology"): """
        volume MeshVolume  vol_approx VoxelVolume  area_mesh SurfaceArea  av SurfaceVolumeRatio
        comp_1 Compactness1  comp_2 Compactness2  sph_dispr SphericalDisproportion
        sphericity Sphericity  asphericity Asphericity  diam Maximum3DDiameter
        pca_maj_axis MajorAxisLength  pca_min_axis MinorAxisLength  pca_least_axis LeastAxisLength
        pca_elongation Elongation  pca_flatness Flatness
        vol_dens_aabb VolumeDensityBoundingBox  area_dens_aabb AreaDensityBoundingBox
        vol_dens_aee VolumeDensityEllipsoid  area_dens_aee AreaDensityEllipsoid
        vol_dens_conv_hull VolumeDensityConvexHull  area_dens_conv_hull AreaDensityConvexHull
    """,
    ("morph", "spatial"): """
        com CenterOfMassShift  integ_int IntegratedIntensity  moran_i MoransI  geary_c GearysC
    """,
    ("loc", "localintensity"): "peak_loc LocalPeak  peak_glob GlobalPeak",
    ("stat", "statistics"): f"{_DISTRIBUTION} energy Energy  rms RootMeanSquared",
    ("ih", "histogram"): f"""{_DISTRIBUTION}
        mode Mode  entropy Entropy  uniformity Uniformity
        max_grad MaximumGradient  max_grad_g MaximumGradientLevel
        min_grad MinimumGradient  min_grad_g MinimumGradientLevel
    """,
    ("ivh", "ivh"): """
        v10 VolumeAtIntensity10  v90 VolumeAtIntensity90  diff_v10_v90 VolumeDifference
        i10 IntensityAtVolume10  i90 IntensityAtVolume90  diff_i10_i90 IntensityDifference
    """,
    ("cm", "glcm"): """
        joint_max MaximumProbability  joint_avg JointAverage  joint_var SumSquares
        joint_entr JointEntropy  diff_avg DifferenceAverage  diff_var DifferenceVariance
        diff_entr DifferenceEntropy  sum_avg SumAverage  sum_var ClusterTendency
        sum_entr SumEntropy  energy JointEnergy  contrast Contrast  dissimilarity DifferenceAverage
        inv_diff Id  inv_diff_norm Idn  inv_diff_mom Idm  inv_diff_mom_norm Idmn
        inv_var InverseVariance  corr Correlation  auto_corr Autocorrelation
        clust_tend ClusterTendency  clust_shade ClusterShade  clust_prom ClusterProminence
        info_corr1 Imc1  info_corr2 Imc2
    """,
    ("rlm", "glrlm"): f"""{_LEVELS}
        sre ShortRunEmphasis  lre LongRunEmphasis
        lgre LowGrayLevelRunEmphasis  hgre HighGrayLevelRunEmphasis
        srlge ShortRunLowGrayLevelEmphasis  srhge ShortRunHighGrayLevelEmphasis
        lrlge LongRunLowGrayLevelEmphasis  lrhge LongRunHighGrayLevelEmphasis
        rlnu RunLengthNonUniformity  rlnu_norm RunLengthNonUniformityNormalized
        r_perc RunPercentage  rl_var RunVariance  rl_entr RunEntropy
    """,
    ("szm", "glszm"): f"""{_ZONES}
        sze SmallAreaEmphasis  lze LargeAreaEmphasis
        szlge SmallAreaLowGrayLevelEmphasis  szhge SmallAreaHighGrayLevelEmphasis
        lzlge LargeAreaLowGrayLevelEmphasis  lzhge LargeAreaHighGrayLevelEmphasis
        zsnu SizeZoneNonUniformity  zsnu_norm SizeZoneNonUniformityNormalized
        zs_var ZoneVariance  zs_entr ZoneEntropy
    """,
    ("dzm", "gldzm"): f"""{_ZONES}
        sde SmallDistanceEmphasis  lde LargeDistanceEmphasis
        sdlge SmallDistanceLowGrayLevelEmphasis  sdhge SmallDistanceHighGrayLevelEmphasis
        ldlge LargeDistanceLowGrayLevelEmphasis  ldhge LargeDistanceHighGrayLevelEmphasis
        zdnu ZoneDistanceNonUniformity  zdnu_norm ZoneDistanceNonUniformityNormalized
        zd_var ZoneDistanceVariance  zd_entr ZoneDistanceEntropy
    """,
    ("ngt", "ngtdm"): """
        coarseness Coarseness  contrast Contrast  busyness Busyness  complexity Complexity
        strength Strength
    """,
    ("ngl", "ngldm"): f"""{_LEVELS}
        lde LowDependenceEmphasis  hde HighDependenceEmphasis
        lgce LowGrayLevelCountEmphasis  hgce HighGrayLevelCountEmphasis
        ldlge LowDependenceLowGrayLevelEmphasis  ldhge LowDependenceHighGrayLevelEmphasis
        hdlge HighDependenceLowGrayLevelEmphasis  hdhge HighDependenceHighGrayLevelEmphasis
        dcnu DependenceCountNonUniformity  dcnu_norm DependenceCountNonUniformityNormalized
        dc_perc DependenceCountPercentage  dc_var DependenceCountVariance
        dc_entr DependenceCountEntropy  dc_energy DependenceCountEnergy
    """,
}
FEATURES = {
    f"{prefix}_{tag}": (family, name)
    for (prefix, family), pairs in _NAMES.items()
    for tag, name in re.findall(r"(\w+) (\w+)", pairs)
}


def split_tag(tag):
    """The tag of the feature, and our name for its aggregation, if it has one."""
    feature, space, how = re.fullmatch(r"(.+?)(?:_(2D|2_5D|3D)(?:_(avg|comb))?)?", tag).groups("")
    return feature, space.replace("_", ".") + {"avg": "averaged", "comb": "merged", "": ""}[how]


def column_of(tag):
    feature, aggregation = split_tag(tag)
    family, name = FEATURES[feature]
    return f"original_{family}{'-' * bool(aggregation)}{aggregation}_{name}"
