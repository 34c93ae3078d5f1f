"""Glances at every frame, and cuts out the box whenever something has come to rest in it."""
