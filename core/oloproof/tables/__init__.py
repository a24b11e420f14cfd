"""Reads and writes the tables that users keep: CSV, JSON Lines and data frames."""
