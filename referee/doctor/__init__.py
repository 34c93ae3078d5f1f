"""The checks behind `referee doctor`."""
