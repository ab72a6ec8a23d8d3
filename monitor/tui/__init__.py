"""The operator's screen. It calls the same workflows as the commands, and shows the answer."""
