description: IBSI's configuration D for CT. 3D texture on 2 mm voxels, without outliers.
extends: ibsi-c
resegment: {sigma: 3}
bins: {count: 32}
volume_bins: null
