"""A party with a guest list: who plays next, the standings, the final and the farewell."""
