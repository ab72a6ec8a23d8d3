"""Reads, a file per subject. State is derived here from the log, and kept nowhere."""
