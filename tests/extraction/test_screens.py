"""What an ultrasound screen shows besides tissue stays out of the `ultrasound` preset."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow
from PIL import ImageDraw
from scipy import ndimage

import sonomics
from sonomics import Extractor, InputError
from sonomics.cases import read_case
from sonomics.extraction.prepare import prepare
from sonomics.imaging.screen import Screen, Shown
from sonomics.simulation import Nodule, simulate_ultrasound

RAMP = (40 + 2 * np.arange(48)[:, None] + np.arange(64)).astype(np.uint8)
BOX = np.zeros((48, 64), dtype=np.uint8)
BOX[10:20, 20:40] = 1
MEAN, AREA = "original_firstorder_Mean", "original_shape2D_PixelSurface"


def rgb(grey, tint=(1, 1, 1)):
    return np.rint(grey[..., None] * np.array(tint)).astype(np.uint8)


def measure(image, mask=BOX):
    extractor = Extractor()
    case = extractor.read(image, mask)
    return extractor.measure(case.scan, case.regions[0])


def shown(image, mask, **options):
    case = read_case(image, mask, **options)
    scan = case.scan
    return Screen(scan.image, case.regions[0], scan.raster).over(scan.image.grid.whole)


def speckle(seed, shape=(160, 200)):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), (1, 2))
    return (90 + 22 * noise / noise.std()).clip(15, 255).astype(np.uint8)


def patch(shape, box):
    mask = np.zeros(shape, dtype=bool)
    mask[box] = True
    return mask


def test_colour_leaves_intensity_but_not_shape():
    image = rgb(RAMP)
    image[10:15, 20:24] = 255, 0, 0
    measured = measure(image)
    assert measured.values[MEAN] == pytest.approx(99.94, abs=0.005)
    assert measured.values[AREA] == 200
    assert "left out: colour overlay, 20 of 200 pixels (10% of the region)" in measured.notes


def test_a_region_that_is_mostly_coloured_fails():
    image = rgb(RAMP)
    image[10:18, 20:40] = 255, 0, 0
    with pytest.raises(InputError, match="colour overlay covers 80% of the region"):
        measure(image)


@given(
    st.sampled_from([(1, 0.8, 0.5), (0.85, 0.9, 1), (1, 1, 0.6), (0.6, 1, 1)]), st.integers(0, 99)
)
def test_a_tint_is_no_overlay_but_doppler_on_it_is(tint, seed):
    image = rgb(speckle(seed), tint)
    doppler = patch(image.shape[:2], np.s_[60:70, 80:100])
    assert not shown(image, doppler).any()
    image[doppler] = [(220, 20, 20), (20, 40, 230)][seed % 2]
    assert np.array_equal(shown(image, doppler) == Shown.OVERLAY, doppler)


def test_a_calliper_is_left_out():
    image = RAMP.copy()
    image[15, 28:33] = image[13:18, 30] = 255
    measured = measure(image)
    assert measured.values[MEAN] == pytest.approx(98.43, abs=0.005)
    assert any("9 of 200 pixels" in note for note in measured.notes)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("width", [1, 2])
def test_drawn_marks_and_text_are_found(tmp_path, suffix, width):
    tissue = speckle(0)
    picture = Pillow.fromarray(tissue.copy())
    pen = ImageDraw.Draw(picture)
    pen.fontmode = "1"
    for line in ((50, 56, 50, 64), (46, 60, 54, 60), (140, 96, 148, 104), (140, 104, 148, 96)):
        pen.line(line, 250, width)
    pen.point([(x, 60 + (x - 50) * 4 // 9) for x in range(60, 136, 6)], 250)
    pen.text((70, 100), "D1 12.4", 250)
    picture.save(tmp_path / f"marked{suffix}", quality=90)
    drawn = np.asarray(picture) != tissue
    found = shown(tmp_path / f"marked{suffix}", patch(tissue.shape, np.s_[40:120, 40:160])) > 0
    assert found[drawn].mean() > 0.97
    assert not (found & ~ndimage.binary_dilation(drawn, iterations=3)).any()


@pytest.mark.parametrize("sigma", [1, 1.5, 3])
def test_a_calcification_stays(sigma):
    rows, columns = np.indices(RAMP.shape)
    blob = 155 * np.exp(-((rows - 15) ** 2 + (columns - 30) ** 2) / (2 * sigma**2))
    image = (RAMP + blob).clip(0, 255).astype(np.uint8)
    assert measure(image).values[MEAN] == pytest.approx(image[BOX > 0].mean())


def test_simulated_foci_stay():
    for seed in range(3):
        phantom = simulate_ultrasound(Nodule(foci=12), seed=seed)
        assert not shown(phantom.pixels, phantom.mask)[phantom.mask > 0].any()


def test_filters_do_not_spread_a_mark():
    flat = np.full((48, 64), 80, dtype=np.uint8)
    flat[15, 28:33] = flat[13:18, 30] = 255
    values = sonomics.extract(flat, BOX, settings={"extends": "ultrasound", "images": ["mean"]})
    assert values["mean3_firstorder_Maximum"] == pytest.approx(80)


def test_the_black_screen_is_outside_and_is_not_normalised_with():
    image = RAMP.copy()
    image[:, 42:] = 0
    assert np.array_equal(shown(image, BOX) == Shown.OUTSIDE, image == 0)
    case = read_case(image, BOX)
    settings = sonomics.load_settings({"extends": "ultrasound", "normalise": {}})
    scanned = image[:, :42]
    found = prepare(case.scan, case.regions[0], settings).image.over(case.regions[0].box)
    np.testing.assert_allclose(found, (image[10:20, 20:40] - scanned.mean()) / scanned.std(ddof=1))


def test_a_black_cyst_and_its_shadow_are_tissue():
    scan = speckle(1)
    scan[50:90, 70:130] = scan[90:, 90:110] = 0
    image = np.pad(scan, 30)
    found = shown(image, patch(image.shape, np.s_[80:120, 100:160]))
    assert not found[30:-34, 30:-30].any()
    assert (found[~patch(image.shape, np.s_[30:-30, 30:-30])] == Shown.OUTSIDE).all()


def test_the_other_view_of_a_split_screen_is_outside():
    image = np.hstack([speckle(2), speckle(3)])
    found = shown(image, patch(image.shape, np.s_[60:100, 150:190]))
    assert not found[:, :200].any()
    assert (found[:, 200:] == Shown.OUTSIDE).all()


def test_real_doppler_is_found_and_real_tints_are_not(reference):
    data = reference / "data"
    doppler = data / "formats" / "us_dicom" / "US1_UNCR.dcm"
    case = read_case(doppler, patch((480, 640), np.s_[150:260, 60:280]))
    colour = case.scan.raster.pixels.astype(int)
    found = Screen(case.scan.image, case.regions[0], case.scan.raster).over(case.regions[0].box)
    spread = np.ptp(colour[case.regions[0].box], axis=-1)
    assert (spread > 60).sum() > 500
    assert (found[spread > 60] == Shown.OVERLAY).all()
    assert (found[spread == 0] == Shown.TISSUE).mean() > 0.99
    for number in range(1, 40):
        image, mask = (data / "breast_usg" / f"case{number:03}{end}.png" for end in ("", "_tumor"))
        assert not any("left out" in note for note in measure(image, mask).notes)
