"""The workbench: the local store, in a browser on the same machine."""
