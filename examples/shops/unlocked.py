"""Wrong: other buyers pass the check while this one pays."""
from sqlite3 import Connection

from serve import serve, stock, take_payment


def buy(db: Connection, query: dict[str, str]) -> bool:
    if stock(db) < 1:
        return False
    take_payment()
    db.execute("UPDATE stock SET n = n - 1")
    return True


serve(buy)
