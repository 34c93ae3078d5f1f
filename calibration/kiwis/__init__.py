"""The look of the box and the kiwis, and how to find them in a picture.

Every length here is in crates, with the origin at the grid's top left corner and on the plane of the walls' tops.
"""
