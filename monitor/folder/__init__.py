"""Which files changed, and how long they have been still."""
