"""What runs around a trainer, and what it never touches: files, ranks, devices and curves."""
