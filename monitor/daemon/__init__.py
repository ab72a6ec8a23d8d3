"""The unattended loop."""
