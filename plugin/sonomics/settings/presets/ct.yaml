description: CT in Hounsfield units, on a 1 mm grid, with bins of 25 HU from air upwards.
extends: generic
resample: {spacing: 1, round: true}
# No upper limit, which would cut out calcifications.
resegment: {range: [-1000, null]}
bins: {width: 25, start: -1000}
volume_bins: null
# The usual soft-tissue display: 400 HU wide, around 40 HU.
grey_window: [-160, 240]
