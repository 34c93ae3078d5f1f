"""Finds and measures the kiwis in one picture of the box."""
