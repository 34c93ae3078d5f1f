"""What is learned once from the photos of the table, the rabbits and the balloons."""
