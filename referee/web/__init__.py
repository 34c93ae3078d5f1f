"""The scoreboard and its HTTP routes."""
