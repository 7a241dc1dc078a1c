"""Regular expressions as other libraries write them, and the published ones."""
