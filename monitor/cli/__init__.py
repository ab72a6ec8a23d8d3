"""The `nirwatch` command."""
