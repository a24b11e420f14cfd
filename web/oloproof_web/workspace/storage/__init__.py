"""The database, and what is kept in it. Nothing here knows of HTTP."""
