"""Turns the tracker's beliefs into calls, given what the game already holds."""
