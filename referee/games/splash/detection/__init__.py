"""Which balloons have come to a patch of the table, and which have left it. It knows nothing of throws."""
