"""PORT TTL_MS WORK_MS...: three threads share a pool, and each holds redis-py's Lock in turn."""
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import redis

port, ttl, *works = map(int, sys.argv[1:])
client = redis.Redis(host="127.0.0.1", port=port)


def hold(number):
    key = f"py:product:{number % 2}"
    lock = client.lock(key, timeout=ttl / 1000, sleep=0.005)
    lock.acquire()
    start = time.monotonic()
    time.sleep(works[number] / 1000)
    try:
        lock.release()
        lost = False
    except redis.exceptions.LockNotOwnedError:
        lost = True
    return {"key": key, "lost": lost, "ms": (time.monotonic() - start) * 1000}


with ThreadPoolExecutor(3) as pool:
    for line in pool.map(hold, range(len(works))):
        print(json.dumps(line))
