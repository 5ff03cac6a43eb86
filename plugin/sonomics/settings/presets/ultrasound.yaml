description: B-mode ultrasound. Grey values depend on gain, so it uses a fixed number of bins.
extends: generic
tissue_only: true
