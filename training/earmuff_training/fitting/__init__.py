"""What is fitted after the members are trained: ensembles, calibration and term scores."""
