"""The scikit-learn steps that scikit-learn itself lacks."""
