"""What the referee costs, measured beside plain decoding and a textbook pipeline."""
