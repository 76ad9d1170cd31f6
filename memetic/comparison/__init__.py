"""Rival methods, paired runs and significance tests."""
