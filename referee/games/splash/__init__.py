"""Seeing Splish Splash Catapult: rabbits, balloons, hands and the gaps between them."""
