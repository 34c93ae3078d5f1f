"""Refereeing a game while it is played."""
