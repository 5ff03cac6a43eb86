"""The parts of the LesionRadiomics module. Only the worker process ever imports `sonomics`."""
