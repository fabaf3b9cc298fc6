"""What was computed before, by the hash of what it was computed from. Losing it loses only time."""

import contextlib
import sqlite3
import time
from collections.abc import Iterable

from jaxcode import files

_DAYS_KEPT = 60


class Store:
    """Where the cache is read-only, busy or damaged, nothing is kept."""

    def __init__(self) -> None:
        self._today, self._database = int(time.time() // 86_400), sqlite3.connect(":memory:")
        with contextlib.suppress(OSError, sqlite3.Error):
            files.cache_dir().mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(files.cache_dir() / "functions.sqlite")
            self._database.executescript(f"""
                CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, day INTEGER, value BLOB);
                CREATE INDEX IF NOT EXISTS by_day ON kept (day);
                DELETE FROM kept WHERE day < {self._today - _DAYS_KEPT};""")

    def get(self, key: bytes) -> bytes | None:
        with contextlib.suppress(sqlite3.Error):
            return (self._database.execute("SELECT value FROM kept WHERE key = ?", [key]).fetchone() or [None])[0]
        return None

    def put(self, items: Iterable[tuple[bytes, bytes]]) -> None:
        with contextlib.suppress(sqlite3.Error), self._database:
            rows = ((key, self._today, value) for key, value in items)
            self._database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()
