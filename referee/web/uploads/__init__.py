"""Scoring an uploaded video or set of photos: the work behind the page at /score."""
