"""Run records, reports, videos and the overlay. Each subscribes to a run's events."""
