"""Which op, with which settings, a function from array to array is."""
