import pytest

from support.fuzzing import TARGETS, fuzz


@pytest.mark.parametrize("target", TARGETS)
def test_damage_gives_only_input_errors_that_never_quote_the_patient(tmp_path, target):
    messages = " ".join(fuzz(target, tmp_path, rounds=25)).replace(str(tmp_path), "")
    assert messages
    assert not any(secret in messages for secret in ("Doe", "Jane", "4711", "20190304"))
