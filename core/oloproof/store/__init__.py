"""The local store of runs, decisions and selections."""
