description: B-mode ultrasound. Grey values depend on gain, so it uses a fixed number of bins.
extends: generic
tissue_only: true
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
  - outline
  - margin
  - echogenicity
  - composition
  - posterior
  - halo
  - foci
  - surroundings
  - lymphnode
