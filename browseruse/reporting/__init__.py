"""Run records, reports, videos and the overlay. They follow a run by subscribing to its events."""
