"""Pairs cases, bounds the missing ones, and asks a method for an interval."""
