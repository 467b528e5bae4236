"""A log's files as tables that SQL can read."""
