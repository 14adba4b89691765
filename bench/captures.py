"""audit, on captures of growing size and on a server under redis-benchmark."""
import pathlib
import random
import re
import subprocess
import tempfile
import time

from commands import show_growth
from measure import PROGRAM, flashlock, heading, median_of, run, show

SHA = "0123456789abcdef0123456789abcdef01234567"


def write_capture(path: pathlib.Path, megabytes: float, lock_share: float) -> None:
    """A shop's traffic: a cache, sessions and counters, and locks on a thousand products."""
    chance, now = random.Random(1), 1700000000.0
    with path.open("w") as file:
        while file.tell() < megabytes * 10**6:
            lines: list[tuple[str, str]] = []
            for _ in range(1000):
                client, n = f"10.0.0.{chance.randrange(8)}:4{chance.randrange(50):03}", \
                    chance.randrange(10**6)
                key, owner = f'"lock:product:{n % 1000}"', f'"{chance.getrandbits(128):032x}"'
                if chance.random() < lock_share:
                    lines += [(client, f'"SET" {key} {owner} "NX" "PX" "5000"'),
                              (client, f'"EVALSHA" "{SHA}" "1" {key} {owner}'),
                              ("lua", f'"get" {key}'), ("lua", f'"del" {key}')]
                else:
                    lines.append((client, chance.choice([
                        f'"GET" "cache:page:{n}"', f'"HGETALL" "cart:{n}"', f'"INCR" "views:{n}"',
                        f'"SET" "session:{n}" "{{\\"id\\": {n}, \\"a\\": \\"{SHA}\\"}}" "EX" "60"',
                        f'"LPUSH" "events" "{SHA}{SHA}"'])))
            for client, command in lines:
                now += 0.00002
                file.write(f"{now:.6f} [0 {client}] {command}\n")


def files(path: pathlib.Path) -> None:
    for name, share, goal in ("a shop's traffic", 0.05, 3), ("nothing but locks", 1, 0):
        write_capture(path, 100, share)
        ours = median_of(3, lambda: flashlock("audit", path).seconds)
        mawk = median_of(3, lambda: run("mawk", "{c[$4]++}", path).seconds)
        show(f"100 MB of {name}, beside mawk's {mawk * 1000:.0f} ms", ours / mawk, "x",
             at_most=goal)
    runs = []
    for megabytes in 10, 100, 1000:
        write_capture(path, megabytes, 0.05)
        runs.append(flashlock("audit", path))
    show_growth("10 MB to 1 GB", [each.seconds for each in runs])
    show("memory for 1 GB", runs[-1].megabytes, "MB", at_most=1.2 * runs[-2].megabytes)


def requests_a_second(socket: str, count: int) -> float:
    output = run("redis-benchmark", "-s", socket, "-t", "set", "-r", 10**6, "-n", count,
                 "-q").output
    return float(re.findall(r"([\d.]+) requests per second", output)[-1])


def live(socket: str) -> None:
    count = 500000
    with subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""],
                          stdout=subprocess.DEVNULL) as server:
        try:
            time.sleep(1)
            alone = requests_a_second(socket, count)
            with subprocess.Popen([PROGRAM, "audit", "--redis", socket, "--for", "10m",
                                   "--out", "-"], stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL, text=True) as audit:
                time.sleep(1)
                watched = requests_a_second(socket, count)
                time.sleep(1)
                audit.terminate()
                seen = re.findall(r'"commands": (\d+)', audit.communicate()[0])
        finally:
            server.kill()
    show("live: the share of redis-benchmark's commands that it read",
         min(int(seen[0]) / count, 1) * 100, "%", at_least=100)
    show(f"what MONITOR costs the server, of {alone:,.0f} SETs a second",
         100 * max(1 - watched / alone, 0), "%")


def audit() -> None:
    heading("audit")
    with tempfile.TemporaryDirectory() as folder:
        files(pathlib.Path(folder, "capture.txt"))
        live(f"{folder}/redis.sock")
