"""Running, comparing and diagnosing. It knows no op or framework by name."""
