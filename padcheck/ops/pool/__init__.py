"""max_pool, avg_pool and lp_pool."""
