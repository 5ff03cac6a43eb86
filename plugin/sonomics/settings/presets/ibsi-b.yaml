description: IBSI's configuration B for CT. Texture within slices, resampled to 2 mm pixels.
extends: ibsi-a
resample: {spacing: [0, 2, 2], interpolation: linear, round: true}
bins: {count: 32}
