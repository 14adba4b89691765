"""Wrong: only a lease guards the stock, and a lease can run out."""
from contextlib import suppress
from sqlite3 import Connection

from redis.exceptions import LockNotOwnedError

from serve import redis, serve, stock, take_payment


def buy(db: Connection, query: dict[str, str]) -> bool:
    with suppress(LockNotOwnedError), redis.lock("lock:stock", timeout=1, sleep=0.03):
        ordered = stock(db) > 0
        if ordered:
            take_payment()
            db.execute("UPDATE stock SET n = n - 1")
    return ordered


serve(buy)
