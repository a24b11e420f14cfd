"""The scores table: its sources, checks and identity."""
