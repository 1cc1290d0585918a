"""Whole jobs in Redmine, Kinto and Prefect: what each is, and what the application must hold afterwards."""
