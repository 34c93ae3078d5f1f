"""The pictures behind each call, and the pages and archives that are made of them."""
