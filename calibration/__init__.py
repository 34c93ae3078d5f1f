"""What this table looks like: the grid finder, the checks of its photos, and the saved file.

This package takes arrays, knows no game, and is not public API.
"""
