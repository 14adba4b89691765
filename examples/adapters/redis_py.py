"""redis-py's Lock, for: flashlock run --lock-command 'python3 redis_py.py'"""
import os
import sys

import redis

client = redis.Redis.from_url(os.environ["FLASHLOCK_REDIS"])
lock = client.lock(os.environ["FLASHLOCK_KEY"], timeout=int(os.environ["FLASHLOCK_TTL_MS"]) / 1000)


def answer(question: str) -> str:
    try:
        if question == "acquire":
            return "ok" if lock.acquire(blocking=False) else "no"
        lock.release()
        return "ok"
    except redis.exceptions.LockNotOwnedError:
        return "lost"
    except redis.RedisError as error:
        print(repr(error), file=sys.stderr)
        return "error"


client.ping()
print("ready", flush=True)
for line in sys.stdin:
    print(answer(line.strip()), flush=True)
