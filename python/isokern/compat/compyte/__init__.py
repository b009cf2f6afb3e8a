"""Helpers that both originals carry under this name."""
