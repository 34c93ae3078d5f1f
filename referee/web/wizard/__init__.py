"""Calibrating step by step: the work behind the page at /calibrate."""
