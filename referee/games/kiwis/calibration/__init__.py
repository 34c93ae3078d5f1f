"""Learns the kiwis from the sample photos and from the owner's corrections."""
