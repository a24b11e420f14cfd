"""The process in which a Python system runs and is watched. It needs the standard library only."""
