"""The use cases, a file each. The commands, the screen and the daemon all call these."""
