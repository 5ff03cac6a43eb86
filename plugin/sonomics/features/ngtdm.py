"""Neighbourhood grey-tone difference features, under PyRadiomics' names."""

from collections.abc import Iterator

from sonomics.features.aggregation import UNDIRECTED_VARIANTS, aggregation_of, mean_of
from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.formulas.grey_tones import SLOTS, Tone, grey_tone_features
from sonomics.features.sample import SCALES, Sample
from sonomics.texture.lattice import directions
from sonomics.texture.neighbours import grey_tone_differences


def _compute(sample: Sample, request: Request) -> Values:
    scale, how = request.variants.get("grey scale"), aggregation_of(sample, request)
    distances, highest = sample.settings.texture.distances, sample.levels(scale).highest
    lattice, flat = sample.placed(scale, max(distances))
    offsets = lattice.offsets(directions(sample.ndim, distances, in_plane=how.in_plane))
    # PyRadiomics counts a pixel that has no neighbour in the region; IBSI does not.
    count_lone = "aggregation" not in request.variants

    def features() -> Iterator[Values]:
        for part in how.parts(lattice):
            positions = lattice.positions[part]
            pixels, sums = grey_tone_differences(flat, positions, offsets, highest, count_lone)
            if pixels.any():
                yield grey_tone_features(pixels, sums)

    return mean_of(features(), SLOTS)


NGTDM = Family(
    "ngtdm",
    "Of n pixels, the share pᵢ has level i, and sᵢ sums their distances from their neighbours' "
    "mean level. G levels occur, and sums over i and j take only those.",
    source="Amadasun and King, 1989; PyRadiomics; IBSI",
    compute=_compute,
    variants=UNDIRECTED_VARIANTS | SCALES,
    undefined="no two pixels of the region are neighbours",
    features=(
        Feature("Busyness", "Σ pᵢsᵢ / Σ |i·pᵢ − j·pⱼ|", Tone.BUSYNESS, ibsi="NQ30"),
        Feature("Coarseness", "1/Σ pᵢsᵢ; 10⁶ for a flat region", Tone.COARSENESS, ibsi="QCDE"),
        Feature("Complexity", "Σ |i−j|·(pᵢsᵢ + pⱼsⱼ)/(pᵢ + pⱼ) / n", Tone.COMPLEXITY, ibsi="HDEZ"),
        Feature("Contrast", "Σ pᵢpⱼ(i−j)² / (G(G−1)) · Σ sᵢ/n", Tone.CONTRAST, ibsi="65HE"),
        Feature("Strength", "Σ (pᵢ + pⱼ)(i−j)² / Σ sᵢ", Tone.STRENGTH, ibsi="1X9X"),
    ),
)
