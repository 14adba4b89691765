"""Wrong: the lock never expires, so one crash closes the shop."""
from sqlite3 import Connection

from serve import redis, serve, stock, take_payment


def buy(db: Connection, query: dict[str, str]) -> bool:
    with redis.lock("lock:stock", timeout=None, sleep=0.03):
        left = stock(db)
        if left < 1:
            return False
        take_payment()
        db.execute("UPDATE stock SET n = ?", [left - 1])
        return True


serve(buy)
