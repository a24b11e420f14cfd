"""The addresses that the workspace answers, a module for each part of it."""
