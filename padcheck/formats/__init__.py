"""What users store: case files, ranges, baselines and JSON reports."""
