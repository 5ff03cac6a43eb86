description: MR. Intensities have no fixed unit, so it uses a fixed number of bins.
extends: generic
