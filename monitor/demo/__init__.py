"""A simulated plant, and the story of how nirwatch repairs its model there."""
