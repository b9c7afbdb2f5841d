"""Seeded jobs: where they run, and the folder that keeps their results."""
