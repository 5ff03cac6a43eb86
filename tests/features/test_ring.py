import numpy as np
import pytest

from sonomics import Extractor, extract
from sonomics.errors import InputError, SettingsError
from sonomics.features import families, parse_column
from sonomics.simulation import Nodule, simulate_ultrasound


def case(shape):
    rng = np.random.default_rng(0)
    mask = np.zeros(shape, dtype=bool)
    mask[tuple(slice(1, length // 2) for length in shape)] = True
    return rng.integers(0, 256, shape), mask


def ring_by_definition(mask, width, spacing):
    gaps = (np.argwhere(mask | ~mask)[:, None] - np.argwhere(mask)) * spacing
    near = np.linalg.norm(gaps, axis=2).min(axis=1) <= width + 1e-9
    return near.reshape(mask.shape) & ~mask


@pytest.mark.parametrize(
    ("shape", "spacing", "ring", "width", "steps"),
    [
        ((20, 26), (0.1, 0.25), "ring0.7mm", 0.7, (0.1, 0.25)),
        ((20, 26), (0.1, 0.25), "ring5px", 5, 1),
        ((8, 12, 14), (2.5, 0.8, 1), "ring3mm", 3, (2.5, 0.8, 1)),
    ],
)
def test_a_ring_gives_what_its_own_mask_gives(shape, spacing, ring, width, steps):
    image, mask = case(shape)
    names, images = ["shape", "shape2D", "firstorder", "glcm-fixed256"], ["original", "gradient"]
    settings = {"features": [f"{name}-{ring}" for name in names], "images": images}
    values = extract(image, mask, spacing=spacing, settings=settings)
    drawn = ring_by_definition(mask, width, steps)
    expected = extract(image, drawn, spacing=spacing, settings=settings | {"features": names})
    renamed = {column.replace(f"-{ring}", ""): value for column, value in values.items()}
    assert renamed == pytest.approx(expected)


def test_every_family_takes_a_ring():
    for family in families():
        assert all(
            parse_column(column).variants[-1] == "ring3mm"
            for column in Extractor({"features": [f"{family}-ring3.0mm"]}).columns(2)
        )


def test_a_ring_keeps_to_the_scan():
    scan = simulate_ultrasound(Nodule())
    edge = scan.mask.nonzero()[1].max() + 2
    screen = scan.pixels.copy()
    screen[:, edge:] = 0
    settings = {"extends": "ultrasound", "features": {"firstorder-ring5px": ["Mean"]}}
    cut = extract(scan.pixels[:, :edge], scan.mask[:, :edge], settings=settings)
    assert extract(screen, scan.mask, settings=settings) == pytest.approx(cut)


def test_a_ring_without_pixels_is_undefined():
    extractor = Extractor({"features": {"firstorder": ["Mean"], "firstorder-ring2px": ["Mean"]}})
    whole = extractor.read(np.arange(12).reshape(3, 4), np.ones((3, 4)))
    measured = extractor.measure(whole.scan, whole.regions[0])
    assert measured.values["original_firstorder_Mean"] == 5.5
    assert "no scanned pixel" in measured.undefined["original_firstorder-ring2px_Mean"]


def test_a_ring_that_cannot_be_had_is_refused():
    with pytest.raises(InputError, match="no pixel size"):
        extract(*case((20, 26)), settings={"features": ["firstorder-ring3mm"]})
    with pytest.raises(InputError, match="crop_margin of 5"):
        extract(*case((20, 26)), settings={"features": ["firstorder-ring5px"], "crop_margin": 2})


@pytest.mark.parametrize("variant", ["ring", "ring3", "ring0px", "ring1cm", "ring2px-ring3px"])
def test_a_misspelt_ring_is_refused(variant):
    with pytest.raises(SettingsError, match="ring"):
        Extractor({"features": [f"glcm-{variant}"]})
