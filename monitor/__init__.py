"""nirwatch: scores NIR spectra, says which numbers to trust, and repairs its model."""
