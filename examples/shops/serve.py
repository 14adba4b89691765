"""What the Python shops share: a web server, Redis, and a stock in SQLite."""
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from redis import Redis

redis = Redis.from_url(os.environ["REDIS_URL"])
Checkout = Callable[[sqlite3.Connection, dict[str, str]], bool]


def take_payment() -> None:
    time.sleep(0.04)


def stock(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT n FROM stock").fetchone()[0])


def answer(buy: Checkout, path: str, query: dict[str, str]) -> tuple[int, object]:
    with closing(sqlite3.connect("shop.db", timeout=30, isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")
        if path == "/buy":
            return (200, "thank you") if buy(db, query) else (409, "sold out")
        if path == "/reset":
            db.executescript(f"""DROP TABLE IF EXISTS stock; DROP TABLE IF EXISTS orders;
                                 CREATE TABLE stock AS SELECT {int(query["n"])} AS n, 0 AS fence;
                                 CREATE TABLE orders (request TEXT PRIMARY KEY)""")
        if path == "/orders":
            return 200, db.execute("SELECT count(*) FROM orders").fetchone()[0]
        return 200, stock(db)


def serve(buy: Checkout) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            path, _, query = self.path.partition("?")
            status, text = answer(buy, path, dict(parse_qsl(query)))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(str(text).encode())

        do_GET = do_POST

    ThreadingHTTPServer.request_queue_size = 1000
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
