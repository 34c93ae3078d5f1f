"""What this table looks like: grid geometry, alignment, light, learned pieces and the saved file.

This package takes arrays, imports nothing from `referee`, and is not public API.
"""
