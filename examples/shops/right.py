"""Right: the database guards the stock, and knows a repeat. The lock only keeps the queue short."""
from sqlite3 import Connection

from serve import redis, serve, take_payment


def buy(db: Connection, query: dict[str, str]) -> bool:
    with redis.lock("lock:stock", timeout=1, sleep=0.03):
        if db.execute("SELECT 1 FROM orders WHERE request = ?", [query["request"]]).fetchone():
            return True
        take_payment()
        with db:
            db.execute("BEGIN IMMEDIATE")
            if not db.execute("UPDATE stock SET n = n - 1 WHERE n > 0").rowcount:
                return False
            db.execute("INSERT INTO orders VALUES (?)", [query["request"]])
        return True


serve(buy)
