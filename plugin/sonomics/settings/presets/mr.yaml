description: MR, on a 1 mm grid. Intensities have no fixed unit, so it uses a fixed number of bins.
extends: generic
resample: {spacing: 1}
