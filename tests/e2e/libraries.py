"""The command that starts each adapter of examples/adapters, by the name of its preset."""
import shlex

from harness import ROOT


def adapter(program, name):
    return f"{program} {shlex.quote(str(ROOT / 'examples/adapters' / name))}"


LIBRARIES = {
    "redis-py": adapter("/usr/bin/python3", "redis_py.py"),
    "laravel": adapter("php", "laravel.php"),
    "node-redlock": adapter("node", "node_redlock.mjs"),
    "redis-semaphore": adapter("node", "redis_semaphore.mjs"),
}
