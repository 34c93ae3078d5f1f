"""The cheap look at every frame: what flies, where the hands are, and what has come to rest."""
