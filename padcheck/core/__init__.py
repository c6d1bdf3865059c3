"""What every other folder shares: cases, programs, results, geometry and tolerance."""
