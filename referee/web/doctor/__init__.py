"""The checks behind `referee doctor` and the page "Check my table"."""
