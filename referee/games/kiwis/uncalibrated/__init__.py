"""Learns the kiwis and their players as they land, where there is no calibration."""
