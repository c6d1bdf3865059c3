"""adaptive_max_pool and adaptive_avg_pool."""
