"""Each formula, once. A module computes all of its quantities into the slots of one enum.

They are compiled too: on a small region, a hundred NumPy calls would cost more than the matrices.
"""
