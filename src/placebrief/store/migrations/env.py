"""Alembic's entry point. `Database` hands it an open connection."""

from alembic import context

from placebrief.store.tables import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
