"""Compares the referee with recordings whose truth is known."""
