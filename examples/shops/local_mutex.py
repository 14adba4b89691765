"""Wrong: each instance has a mutex of its own."""
import threading
from sqlite3 import Connection

from serve import serve, stock, take_payment

mutex = threading.Lock()


def buy(db: Connection, query: dict[str, str]) -> bool:
    with mutex:
        left = stock(db)
        if left < 1:
            return False
        take_payment()
        db.execute("UPDATE stock SET n = ?", [left - 1])
        return True


serve(buy)
