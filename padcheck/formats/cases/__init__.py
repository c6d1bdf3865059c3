"""Case files: YAML in, cases or located problems out."""
