"""What the lesion does to the beam."""

from sonomics.features.sample import Sample
from sonomics.features.sonographic.lesion import RADIUS
from sonomics.features.sonographic.patch import patch_of
from sonomics.features.sonographic.profiles import profiles_of
from sonomics.features.sonographic.signs import CONTRAST_UNIT, sign_family
from sonomics.features.sonographic.smoothing import blur_matrix, mean, top_mean

_FEW_CELLS = 2
"""A depth with no more tissue than this beside the lesion is compared with its neighbours."""


def _measure(sample: Sample) -> dict[str, float]:
    patch = patch_of(sample)
    lesion = patch.lesion
    thickness = lesion.passed[-1]
    beside = patch.scanned & (thickness == 0)
    usual = (patch.echo * beside).sum(axis=1) / (beside.sum(axis=1) + _FEW_CELLS)

    # The lesion's thin ends are left out: even a simple cyst casts shadows there.
    beneath = (lesion.passed == thickness) & (thickness > 0.4 * thickness.max())
    behind = beneath & patch.band(0.1, 1.0)
    excess = ((patch.echo - usual[:, None]) * behind).sum(axis=0)
    counts = behind.sum(axis=0)
    widen = blur_matrix(len(counts), 0.08 * RADIUS)[counts > 0]
    by_column = (widen @ excess) / (widen @ counts)

    front = lesion.passed < thickness / 2
    profiles = profiles_of(patch)
    return {
        "Transmission": float(excess.sum() / counts.sum()),
        "Shadow": top_mean(-by_column, 0.25),
        "Fading": mean(patch.echo, patch.body & front) - mean(patch.echo, patch.body & ~front),
        "BackWall": mean(profiles.distinctness, profiles.facing(1j)),
    }


POSTERIOR = sign_family(
    "posterior",
    f"The tissue up to a radius behind the lesion, against that beside it. {CONTRAST_UNIT}",
    _measure,
    {
        "Transmission": "brightness behind the lesion; above 0 is enhancement, below 0 a shadow",
        "Shadow": "darkness of the darkest quarter behind the lesion, which shows a partial shadow",
        "Fading": "how much darker the lesion's deep half is than its superficial half",
        "BackWall": "distinctness of the deep edge, in doublings; a shadow hides it",
    },
)
