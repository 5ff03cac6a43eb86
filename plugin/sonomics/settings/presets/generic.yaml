description: Any image. Assumes no intensity units, so it uses a fixed number of bins.
bins: {count: 32}
volume_bins: {count: 1000}
features:
  - shape
  - shape2D
  - firstorder
  - glcm
  - glrlm
  - glszm
  - gldm
  - ngtdm
  - smoothness
  - clausi
  - dasarathy
  - waveletglrlm
