"""Right: each holder marks the stock with its token, and can write only while that mark stands."""
from contextlib import suppress
from sqlite3 import Connection

from redis.exceptions import LockNotOwnedError

from serve import redis, serve, stock, take_payment


def sell(db: Connection, token: int) -> bool | None:
    """None if a later holder has taken over."""
    if not db.execute("UPDATE stock SET fence = ? WHERE fence < ?", [token, token]).rowcount:
        return None
    left = stock(db)
    if left < 1:
        return False
    take_payment()
    wrote = db.execute("UPDATE stock SET n = ? WHERE fence = ?", [left - 1, token])
    return True if wrote.rowcount else None


def buy(db: Connection, query: dict[str, str]) -> bool:
    sold = None
    while sold is None:
        with suppress(LockNotOwnedError), redis.lock("lock:stock", timeout=1, sleep=0.03):
            sold = sell(db, redis.incr("token"))
    return sold


serve(buy)
