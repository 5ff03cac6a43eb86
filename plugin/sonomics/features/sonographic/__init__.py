"""The signs that sonographers report under TI-RADS and BI-RADS, and those of lymph nodes."""

from sonomics.features.sonographic.contents import COMPOSITION, ECHOGENICITY, LYMPHNODE
from sonomics.features.sonographic.foci import FOCI
from sonomics.features.sonographic.margin import HALO, MARGIN
from sonomics.features.sonographic.outline import OUTLINE
from sonomics.features.sonographic.posterior import POSTERIOR
from sonomics.features.sonographic.surroundings import SURROUNDINGS

SONOGRAPHIC = (
    OUTLINE,
    MARGIN,
    ECHOGENICITY,
    COMPOSITION,
    POSTERIOR,
    HALO,
    FOCI,
    SURROUNDINGS,
    LYMPHNODE,
)
