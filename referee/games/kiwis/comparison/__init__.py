"""Compares what one picture shows with what lay there before, and gives the tracker its evidence."""
