import numpy as np
import pytest

from sonomics.simulation import simulate_ct


@pytest.mark.parametrize("seed", range(5))
def test_tissues_have_their_usual_hounsfield_units(seed):
    ct = simulate_ct(nodule=False, seed=seed)
    assert 70 < ct.hounsfield[ct.gland].mean() < 140
    assert ct.hounsfield[ct.gland].min() > 0
    assert ct.hounsfield[:, :8].mean() == pytest.approx(-1000, abs=3)
    assert ct.hounsfield[:, 76:84, 124:132].mean() == pytest.approx(-1000, abs=5)  # the airway
    assert ct.hounsfield.max() > 700
    assert not ct.nodule.any()


@pytest.mark.parametrize("seed", range(5))
def test_a_nodule_is_a_darker_part_of_the_gland_on_every_slice(seed):
    normal, diseased = (simulate_ct(nodule=nodule, seed=seed) for nodule in (False, True))
    assert diseased.nodule.any(axis=(1, 2)).all()
    assert np.array_equal(diseased.gland, normal.gland)
    assert diseased.gland[diseased.nodule].all()
    change = diseased.hounsfield - normal.hounsfield
    assert -60 < change[diseased.nodule].mean() < -10
    assert np.median(change[diseased.gland & ~diseased.nodule]) == 0
