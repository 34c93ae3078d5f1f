"""What every game needs of the pictures, once. Nothing here knows a game."""
