description: CT in Hounsfield units, with bins of 25 HU from air upwards.
extends: generic
bins: {width: 25, start: -1000}
# The usual soft-tissue display: 400 HU wide, around 40 HU.
grey_window: [-160, 240]
