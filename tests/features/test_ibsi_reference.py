import pytest

from support import ibsi1, ibsi_page

ROWS = dict(zip(ibsi1.DATA_SETS, (482, 406, 406, 270, 270, 270), strict=True))


@pytest.mark.parametrize("data_set", ibsi1.DATA_SETS)
def test_every_reference_value(reference, data_set):
    rows = ibsi1.compare(reference, data_set)
    assert len(rows) == ROWS[data_set]
    assert [row for row in rows if not row.passes] == []


def test_the_page_is_current(reference):
    assert ibsi_page.PAGE.read_text(encoding="utf-8") == ibsi_page.current_page(reference)
