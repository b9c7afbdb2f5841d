"""What users type and store: names, the notation of moves, editions and files of records."""
