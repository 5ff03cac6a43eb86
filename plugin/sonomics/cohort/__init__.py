"""Cohorts: manifests and folders in, workers, tables out."""

from sonomics.cohort.columns import is_feature_table
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.patients import patients_of

__all__ = ["CohortOptions", "is_feature_table", "patients_of"]
