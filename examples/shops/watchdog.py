"""Wrong: the thread that renews the lease stops whenever its process does."""
from contextlib import suppress
from sqlite3 import Connection
from threading import Event, Thread

from redis.exceptions import LockError
from redis.lock import Lock

from serve import redis, serve, stock, take_payment


def renew(lock: Lock, done: Event) -> None:
    with suppress(LockError):
        while not done.wait(0.3):
            lock.reacquire()


def buy(db: Connection, query: dict[str, str]) -> bool:
    lock, done = redis.lock("lock:stock", timeout=1, sleep=0.03, thread_local=False), Event()
    with suppress(LockError), lock:
        Thread(target=renew, args=(lock, done)).start()
        try:
            left = stock(db)
            if left > 0:
                take_payment()
                db.execute("UPDATE stock SET n = ?", [left - 1])
        finally:
            done.set()
    return left > 0


serve(buy)
