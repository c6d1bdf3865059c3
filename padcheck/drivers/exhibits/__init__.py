"""Two results side by side, with the window of each cell, for pages that draw them."""
