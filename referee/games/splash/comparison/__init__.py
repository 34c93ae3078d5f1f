"""Puts what was seen as evidence: plain values, with no opinion on what was thrown."""
