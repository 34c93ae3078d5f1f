"""Where the box is in a picture, and the plan of it as seen from above."""
