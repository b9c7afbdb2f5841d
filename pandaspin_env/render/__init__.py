"""What a seat knows, for people: as words, as text and as a picture."""
