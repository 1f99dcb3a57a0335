"""From the input topics to the output topics: the Faust app, its transport, and the checkpoint."""
