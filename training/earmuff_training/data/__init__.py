"""Examples: the public sets, users' files, and what this project wrote or labelled."""
