format: 1
name: stored
description: ''
conventions: sonomics
mask: {label: null, channel: 0, geometry_tolerance: null, resample: true, 
    minimum_pixels: 2, minimum_dimensions: 2}
tissue_only: true
frame: null
normalise: null
resample: null
crop_margin: null
resegment:
  range: [0.0, 250.0]
  range_in: absolute
  sigma: null
  shape: false
bins: {count: null, width: 5.0, start: minimum}
volume_bins: null
grey_window: null
texture:
  plane_axis: null
  distances: [1]
  symmetric: true
  weighting: null
  dependence_tolerance: 0
energy_shift: 0.0
maps: {radius: 2, masked: true, outside: null}
features:
  shape2D: [PixelSurface]
  firstorder: [Mean, Variance]
images:
- filters: []
  bins: null
  texture: null
  energy_shift: null
  features: null
- filters:
  - log: {sigma: 0.2}
  bins: {count: 8, width: null, start: multiple}
  texture: null
  energy_shift: null
  features:
    glcm: [Contrast]
diagnostics: null
