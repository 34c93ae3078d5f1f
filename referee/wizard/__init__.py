"""Calibrating step by step, and scoring an uploaded recording: the work behind the pages at /calibrate and /score."""
