"""Frames in, observations and doubts out."""
