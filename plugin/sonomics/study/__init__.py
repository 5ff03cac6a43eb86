"""From a feature table to a validated classifier: folds, recipes, statistics, the model file.

Nothing is imported here, so that applying a saved model never loads scikit-learn.
"""
