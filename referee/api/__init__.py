"""The work behind the commands. `referee` itself exports the public part."""
