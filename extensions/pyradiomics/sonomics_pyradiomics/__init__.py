"""The feature classes of Sonomics, inside PyRadiomics."""
