"""One for each command. They return data, and print nothing."""
