"""What holds for every format of outlines. A new format adds only its example to `FORMATS`."""

import numpy as np
import pytest

from sonomics import InputError
from sonomics.cases import files_of, read_case, read_scan
from support.exports import CT_LESION, FORMATS, ON_CT, export
from support.scans import GREY, LESION, placed, save_picture, values


@pytest.fixture(scope="module", params=FORMATS)
def exported(request, tmp_path_factory):
    return request.param, *export(request.param, tmp_path_factory.mktemp("export"))


def test_it_gives_exactly_the_pixels_drawn(exported):
    name, image, drawn = exported
    case = read_case(image, drawn)
    (region,) = case.regions
    expected = CT_LESION if name in ON_CT else LESION
    np.testing.assert_array_equal(region.within(case.scan.image.grid.whole), expected)
    assert region.inside.shape[-2:] == (10, 20)
    assert region.inside.flags.c_contiguous
    assert values(case).mean() == 98.5
    assert not any("resampled" in note for note in region.notes)


def test_a_region_is_picked_by_name_and_an_unknown_name_lists_them(exported):
    _, image, drawn = exported
    scan = read_scan(image)
    (region,) = read_case(scan, drawn).regions
    assert read_case(scan, drawn, region=f" {region.name.upper()}").regions[0].size == 200
    with pytest.raises(InputError, match=f"no region liver; it holds: {region.name}"):
        read_case(scan, drawn, region="liver")


def test_it_is_refused_on_an_image_that_cannot_hold_it(exported, tmp_path):
    name, _, drawn = exported
    elsewhere = placed(np.stack([GREY] * 5), (0.8, 0.5, 2.5), (-10, 20, 100))
    image = elsewhere if name in ON_CT else save_picture(tmp_path / "a.png", GREY[:15])
    with pytest.raises(InputError, match=r"outside the image|runs off|64x15"):
        read_case(image, drawn)


def test_a_truncated_file_is_named(exported, tmp_path):
    name, _, _ = exported
    image, drawn = export(name, tmp_path)
    last = files_of(drawn)[-1]
    last.write_bytes(last.read_bytes()[: last.stat().st_size * 2 // 5])
    with pytest.raises(InputError, match=r"drawn.* (truncated|damaged)"):
        read_case(image, drawn)
