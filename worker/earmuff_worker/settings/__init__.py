"""The service's settings. Each field is a command-line option and an EARMUFF_* variable, with its help."""
