"""Names for the regions of a DICOM file, which people sometimes call after the patient."""

import re

from pydicom import Dataset

_NAMES = ("PatientName", "OtherPatientNames", "PatientBirthName", "PatientMotherBirthName")
_IDS = ("PatientID", "OtherPatientIDs", "AccessionNumber")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Six digits in a row are a date or a record number; doses, such as PTV_7000, have four.
_DATE = re.compile(
    rf"\d{{6}}|\d\d?([-./_ ])\d\d?\1\d\d|\d{{4}}[-./_ ]\d\d?[-./_ ]\d"
    rf"|\d[-. ]?({_MONTH})[a-z]*[-. ]?\d\d|({_MONTH})[a-z]*[-. ]?\d\d?,? \d{{4}}"
)
# Shorter ones turn up by chance inside other words.
_DISTINCTIVE = 4


def region_name(label: object, number: int, dataset: Dataset) -> str:
    """The label, unless it holds the patient's name, an id or a date: then the region's number."""
    text = str(label or "").strip()
    folded = text.casefold()
    words = set(re.findall(r"[^\W\d_]+|\d+", folded))
    names = " ".join(str(dataset.get(keyword) or "") for keyword in _NAMES).casefold()
    ids = [str(dataset.get(keyword) or "").strip().casefold() for keyword in _IDS]
    for part in (*re.findall(r"[^\W\d_]+", names), *ids):
        is_distinctive = len(part) >= _DISTINCTIVE or not part.isascii()
        is_word = part in words or (not part.isalpha() and not part.isdigit() and part in folded)
        if (is_distinctive and part in folded) or (len(part) > 1 and is_word):
            return str(number)
    return text if text and text.isprintable() and not _DATE.search(folded) else str(number)
