"""Tiles' outlines, and how to fit them to a picture to a fraction of a pixel."""
