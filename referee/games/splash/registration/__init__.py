"""Where the table is in a picture, going by the rabbits. It knows nothing of balloons but that they hide things."""
