"""Goes behind a hub's back, to its database."""

import contextlib
import sqlite3

from support import postgres


def run_sql(hub, on_sqlite, on_postgres):
    if hub.database:
        postgres.sql(hub.database, on_postgres)
    else:
        with contextlib.closing(sqlite3.connect(hub.state / "hub.db")) as database:
            database.executescript(on_sqlite)


def dump(hub):
    """All its rows, as text."""
    if hub.database:
        return postgres.dump(hub.database)
    with contextlib.closing(sqlite3.connect(hub.state / "hub.db")) as database:
        return "\n".join(database.iterdump())
