"""What is written to the log, from the evidence and the game as it stands. It sees no pixels."""
