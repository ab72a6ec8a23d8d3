"""The database could not be used."""


class StorageError(Exception):
    """Its message is one sentence with the cause and the remedy. Nothing was stored."""
