"""What is kept of each game: the database, pictures, history, reports and archives."""
