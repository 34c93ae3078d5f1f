"""Watches Flying Kiwis."""
