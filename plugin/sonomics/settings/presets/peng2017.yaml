description: Peng 2017, CT. 6 statistics of the slice and of 3 denoised copies, and 13 co-occurrence features.
bins: {count: 64}
# The method is one of axial slices, also where they come as a volume.
texture: {plane_axis: 0}
features: [samplestats]
images:
  - original
  - mean: {plane_axis: 0}
  - median: {plane_axis: 0}
  - wiener: {plane_axis: 0}
  - {filters: [], features: [haralick]}
