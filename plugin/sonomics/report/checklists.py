"""Which items of three checklists a study's report answers, by their published numbers."""

from typing import NamedTuple

_TRIPOD = (
    "1 2 3a 3b 3c 4 5a 5b 6a 6b 6c 7 8a 8b 8c 9a 9b 9c 10 11 12a 12b 12c 12d 12e 12f 12g 13 14 15 "
    "16 17 18a 18b 18c 18d 18e 18f 19 20a 20b 20c 21 22 23a 23b 24 25 26 27a 27b 27c"
)
ITEMS = {
    "CLEAR": [str(number) for number in range(1, 59)],
    "METRICS": [str(number) for number in range(1, 31)],
    "TRIPOD+AI": _TRIPOD.split(),
}


class Topic(NamedTuple):
    title: str
    items: tuple[str, str, str]
    """In the order of `ITEMS`, with spaces between the numbers."""


TOPICS = {
    "size": Topic("Size of the study", ("9", "16", "10 21")),
    "flow": Topic("Cases used and left out", ("44 45", "", "20a 20b")),
    "split": Topic("Splitting the data", ("15", "18", "12a")),
    "covariates": Topic("Predictors other than the image", ("17", "", "")),
    "preparation": Topic("Preparing the images", ("21 22 23 24", "11", "7")),
    "features": Topic("Features and software", ("25 26 27", "12", "9a 9b")),
    "settings": Topic("All other settings", ("28 55", "13", "")),
    "missing": Topic("Missing values", ("29", "", "11")),
    "imbalance": Topic("Unequal classes", ("30", "", "13")),
    "robustness": Topic("Robustness to outlining", ("31", "14", "")),
    "steps": Topic("Scaling, selection and classifier", ("32 33 34", "15", "12b 12c")),
    "tuning": Topic("Tuning and choice of model", ("35 37", "", "12c")),
    "confounding": Topic("Confounding and sites", ("36", "4 19", "12d 23b")),
    "output": Topic("Output and threshold", ("", "", "15")),
    "testing": Topic("Kind of test", ("38", "26 27", "12f 12g 24")),
    "measures": Topic("Performance and its uncertainty", ("39 40 47", "20 21", "12e 23a")),
    "calibration": Topic("Calibration", ("47", "22", "23a")),
    "comparison": Topic("Comparisons", ("41 42 48", "24 25", "12e")),
    "explanation": Topic("What the model uses", ("43 46", "", "")),
    "model": Topic("The model, to share", ("57", "30", "22")),
}


def left_to_authors() -> dict[str, list[str]]:
    return {
        name: [n for n in numbers if all(n not in t.items[at].split() for t in TOPICS.values())]
        for at, (name, numbers) in enumerate(ITEMS.items())
    }
