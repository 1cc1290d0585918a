"""The types and helpers that every other part shares. Nothing here imports Playwright."""
