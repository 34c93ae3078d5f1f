"""Cameras, videos and photos behind one interface. Time comes with the frame."""
