"""Arrays in, arrays out: tones, light, the grid's geometry and a picture's quality. It knows no game."""
