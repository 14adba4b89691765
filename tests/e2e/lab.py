"""A running `flashlock lab`, and the questions that its page asks.

PYTEST_DONT_REWRITE
"""
import http.client
import json
import signal
import subprocess
import urllib.parse

from harness import arguments, fail_on_a_crash


class Lab:
    def __init__(self, *words, **keys):
        self.process = subprocess.Popen(arguments("lab", *words, **keys), text=True,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.address = self.process.stdout.readline().rstrip("\n")
        assert self.address, self.process.stderr.read()
        parts = urllib.parse.urlsplit(self.address)
        self.port, self.root = parts.port, parts.path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        _, said = self.process.communicate(timeout=20)
        fail_on_a_crash(self.process.returncode, said)
        assert self.process.returncode == 0 and "Sanitizer" not in said, said

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        return connection

    def request(self, *given, **headers):
        connection = self.send(*given, **headers)
        response = connection.getresponse()
        body = response.read().decode()
        connection.close()
        return response.status, body

    def ask(self, topic, **question):
        status, body = self.request("POST", self.root + topic, json.dumps(question))
        assert status == 200, body
        return json.loads(body)
