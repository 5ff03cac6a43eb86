import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from sonomics import InputError
from sonomics.cases import Region, read_case
from support.scans import GREY, LESION, assert_is_the_lesion, rgb, save_picture

WHITE = 255 * LESION
BLACK, OPAQUE = np.zeros_like(GREY), np.full_like(GREY, 255)
SECOND = np.zeros_like(GREY)
SECOND[30:35, 5:15] = 1
RIM = ndimage.maximum_filter(LESION, 3) - LESION


def sizes(case):
    return {region.name: region.size for region in case.regions}


@pytest.mark.parametrize(
    "mask",
    [
        LESION,
        WHITE,
        2 * LESION,
        LESION > 0,
        LESION / 255,
        LESION.astype(">i2"),
        np.asfortranarray(LESION),
        np.where(LESION, 1, np.nan),
        WHITE + 64 * RIM,
        (WHITE + 64 * RIM) / 255,
        rgb(WHITE, WHITE, WHITE) / 255,
    ],
)
def test_one_foreground_value_needs_no_label(mask):
    assert_is_the_lesion(read_case(GREY, mask))


@pytest.mark.parametrize(
    ("pixels", "palette"),
    [
        (LESION > 0, None),
        (WHITE + 64 * RIM, None),
        (rgb(LESION, LESION, LESION), None),
        (rgb(WHITE, WHITE, WHITE, OPAQUE), None),
        (rgb(WHITE, BLACK, BLACK, OPAQUE), None),
        (rgb(WHITE + 64 * RIM, BLACK, BLACK), None),
        (rgb(WHITE, WHITE, WHITE, BLACK), None),
        (rgb(BLACK, BLACK, BLACK, WHITE), None),
        (rgb(OPAQUE, OPAQUE, OPAQUE, WHITE + 64 * RIM), None),
        (rgb(OPAQUE, BLACK, BLACK, 100 * LESION), None),
        (rgb(BLACK, WHITE), None),
        (LESION, [[0, 0, 0], [128, 0, 0]]),
        (LESION, [[0, 0, 0], [0, 0, 0]]),
        (1 - LESION, [[255, 255, 255], [0, 0, 0]]),
        (LESION + 2 * RIM, [[0, 0, 0], [255, 255, 255], [64, 64, 64]]),
    ],
)
def test_a_png_mask_in_any_mode(tmp_path, pixels, palette):
    assert_is_the_lesion(read_case(GREY, save_picture(tmp_path / "m.png", pixels, palette=palette)))


@pytest.mark.parametrize("quality", [50, 75, 95])
def test_a_jpeg_mask_is_cut_at_half(tmp_path, quality):
    case = read_case(GREY, save_picture(tmp_path / "m.jpg", WHITE, quality=quality))
    assert_is_the_lesion(case)
    assert "cut at half" in case.regions[0].notes[0]


@pytest.mark.parametrize("colour", [(1, 1, 1), (1, 0, 0), (0, 1, 0), (1, 1, 0)])
@pytest.mark.parametrize("radius", [12, 80])
def test_a_jpeg_disc_in_any_colour_also_once_saved_as_png(tmp_path, colour, radius):
    disc = np.hypot(*np.ogrid[-97:103, -121:119]) < radius
    path = save_picture(tmp_path / "m.jpg", rgb(*(255 * share * disc for share in colour)))
    sources = [path]
    if colour == (1, 1, 1):
        with PIL.Image.open(path) as picture:
            sources.append(np.asarray(picture))
    for source in sources:
        (region,) = read_case(np.zeros(disc.shape), source).regions
        assert (region.within(np.s_[0:200, 0:240]) != disc).sum() < 2 * radius


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (LESION, "compression has destroyed"),
        (GREY, "looks like an image"),
        (WHITE + 128 * SECOND, "neither clean labels"),
        (rgb(WHITE, 255 * SECOND, BLACK), "several colours"),
    ],
)
def test_what_jpeg_cannot_hold_is_refused(tmp_path, pixels, cause):
    with pytest.raises(InputError, match=cause):
        read_case(GREY, save_picture(tmp_path / "m.jpg", pixels))


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        (np.ones_like(GREY), {"1": 48 * 64}),
        (LESION + 2 * SECOND, {"1": 200, "2": 50}),
        (2 * LESION + RIM, {"1": 64, "2": 200}),
        (WHITE + 128 * SECOND, {"128": 50, "255": 200}),
        (WHITE + SECOND, {"1": 50, "255": 200}),
        (LESION + 0.5 * SECOND, {"0.5": 50, "1": 200}),
        (rgb(WHITE, 255 * SECOND, BLACK), {"#00ff00": 50, "#ff0000": 200}),
        (rgb(WHITE + 100 * SECOND, BLACK, BLACK), {"#640000": 50, "#ff0000": 200}),
    ],
)
def test_labels_are_never_merged_or_dropped(mask, expected):
    assert sizes(read_case(GREY, mask)) == expected


def test_palette_labels_go_by_their_index(tmp_path):
    palette = [[0, 0, 0], [128, 0, 0], [0, 128, 0]]
    path = save_picture(tmp_path / "m.png", LESION + 2 * SECOND, palette=palette)
    assert sizes(read_case(GREY, path)) == {"1": 200, "2": 50}


def test_two_parts_are_one_region(tmp_path):
    (region,) = read_case(GREY, save_picture(tmp_path / "m.png", LESION + SECOND)).regions
    assert (region.size, region.count_parts()) == (250, 2)
    assert region.notes == ("the region has 2 separate parts",)


@pytest.mark.parametrize("seed", range(20))
def test_parts_are_counted_as_scipy_labels_them(seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(rng.integers(1, 30, 2 + seed % 2)) < rng.choice([0.03, 0.1, 0.4])
    mask.flat[0] = True
    expected = ndimage.label(mask, np.ones((3,) * mask.ndim))[1]
    assert Region.from_mask("1", mask).count_parts() == expected


def test_a_region_is_picked_by_value():
    mask = LESION + 2 * SECOND
    for wanted in (2, "2", 2.0):
        assert sizes(read_case(GREY, mask, region=wanted)) == {"2": 50}
    with pytest.raises(InputError, match="no region 3; it holds: 1, 2"):
        read_case(GREY, mask, region=3)


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (BLACK, "mask is empty"),
        (rgb(BLACK, BLACK, BLACK, OPAQUE), "mask is empty"),
        (GREY, "mask has 158 values and looks like an image; are the two swapped"),
        (GREY * LESION, "looks like an image"),
        (GREY * LESION / 255, "looks like an image"),
        (np.random.default_rng(0).poisson(6, GREY.shape), "looks like an image"),
        (GREY.astype(int) - 1000, "looks like an image"),
        (rgb(GREY, 0.8 * GREY, 0.5 * GREY), "looks like an image"),
        (WHITE + 128 * np.roll(RIM, 20, axis=0), "neither clean labels"),
        (255 - WHITE, "looks inverted"),
        (rgb(OPAQUE, 255 - WHITE, 255 - WHITE), "looks inverted"),
        (LESION.astype(int) - 1, "negative"),
        (2 * LESION.astype(int) - 1, "negative"),
    ],
)
def test_what_is_no_mask_is_refused(mask, cause):
    with pytest.raises(InputError, match=cause):
        read_case(GREY, mask)


@given(
    st.sampled_from([bool, np.uint8, np.int16, np.float32]),
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=3, max_side=6), elements=st.integers(0, 2)),
)
def test_a_region_is_the_tight_crop_of_its_mask(dtype, mask):
    region = Region.from_mask("1", mask.astype(dtype))
    boxes = ndimage.find_objects((mask != 0).astype(int))
    assert ([region.box] if region else []) == boxes
    if region:
        np.testing.assert_array_equal(region.inside, mask[region.box] != 0)
