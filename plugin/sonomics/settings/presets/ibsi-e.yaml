description: IBSI's configuration E for CT. 3D texture on 2 mm voxels, by cubic splines.
extends: ibsi-c
resample: {spacing: 2, interpolation: spline, round: true}
resegment: {range: [-1000, 400], sigma: 3}
bins: {count: 32}
volume_bins: {count: 1000}
