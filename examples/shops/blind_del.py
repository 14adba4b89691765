"""Wrong: a late DEL frees the lock of the next buyer."""
import time
from sqlite3 import Connection

from serve import redis, serve, stock, take_payment


def buy(db: Connection, query: dict[str, str]) -> bool:
    while not redis.set("lock:stock", "locked", nx=True, px=1000):
        time.sleep(0.03)
    try:
        left = stock(db)
        if left < 1:
            return False
        take_payment()
        db.execute("UPDATE stock SET n = ?", [left - 1])
        return True
    finally:
        redis.delete("lock:stock")


serve(buy)
