"""Observations in, state and result out. Standard library only: no arrays, clock or files."""
