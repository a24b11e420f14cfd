"""Alembic runs this to migrate, within the transaction that `Database.migrate` holds."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
