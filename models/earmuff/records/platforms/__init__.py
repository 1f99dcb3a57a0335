"""Where each source puts the post or row within an event. An opener gives None if the event holds none."""
