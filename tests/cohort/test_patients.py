import pandas as pd
import pytest

from sonomics import CohortError
from sonomics.cohort import patients_of

TABLE = pd.DataFrame(
    {"id": ["a", "b", "c"], "image": ["1_a.png", "1_b.png", "2_a.png"], "MRN": [5, 5, 6]},
    index=[4, 2, 9],
)


def test_patients_come_from_a_column_or_the_file_names():
    assert patients_of(TABLE, "mrn").to_dict() == {4: "5", 2: "5", 9: "6"}
    assert patients_of(TABLE, "{patient}_*").tolist() == ["1", "1", "2"]
    assert patients_of(TABLE, "image").nunique() == 3


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("P1", " p1"),
        ("Jane Doe", "Jane  Doe"),
        ("Jane Doe", "Jane\N{NO-BREAK SPACE}Doe"),
        ("Zoë", "Zoe\N{COMBINING DIAERESIS}"),
        ("00412", "412"),
        ("007", "7.0"),
    ],
)
def test_one_patient_typed_in_two_ways_is_one(first, second):
    table = TABLE.assign(patient=[first, second, "NA"])
    assert patients_of(table, None).tolist() == [first, first, "NA"]


@pytest.mark.parametrize(
    ("table", "source", "message"),
    [
        (TABLE, None, "Nothing names the patients.*--patient-from"),
        (TABLE.assign(patient=["x", None, "y"]), None, r"1 of 3 rows name no patient \(b\)"),
        (TABLE.assign(patient=["x", "n/a", "?"]), None, r"2 of 3 rows name no patient \(b, c\)"),
        (TABLE, "MRM", "Did you mean 'MRN'"),
        (TABLE, "{patient}-*", "does not match 1_a.png"),
        (TABLE, "folder", "not in a patient's folder"),
    ],
)
def test_patients_are_never_guessed(table, source, message):
    with pytest.raises(CohortError, match=message):
        patients_of(table, source)
