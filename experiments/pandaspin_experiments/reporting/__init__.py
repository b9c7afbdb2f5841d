"""Estimates with intervals, and the tables and plots that show them."""
