"""What the table, the rabbits and the balloons of Splish Splash Catapult look like."""
