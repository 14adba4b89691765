"""--shop: its file, its requests, its books, and what it does when a service will not play."""
import collections
import contextlib
import http.server
import itertools
import json
import os
import pathlib
import signal
import ssl
import subprocess
import sys
import threading
import time
import urllib.parse
import xml.etree.ElementTree

import pytest
import redis

from harness import UserRedis, arguments, flashlock, free_port, report_of, sale, wait_until

pytestmark = pytest.mark.asleep
Seen = collections.namedtuple("Seen", "method path query headers body")
SECRET = 's3"cr&t/ t0ken'


class Service(http.server.ThreadingHTTPServer):
    """A running shop in this process. `buy(service, seen)` gives a status, a body and headers."""
    request_queue_size = 500

    def __init__(self, buy=None):
        super().__init__(("127.0.0.1", free_port()), Handler)
        self.buy = buy or (lambda *_: (200, "ok") if self.take() else (409, "sold out"))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.mutex = threading.Lock()
        self.left, self.orders, self.seen = {}, 0, []

    def take(self, product="1", units=1):
        with self.mutex:
            if self.left[product] < units:
                return False
            self.left[product] -= units
            self.orders += 1
            return True

    def answer(self, seen):
        product = seen.query.get("p", "1")
        if seen.path == "/reset":
            self.left[product] = int(seen.query["n"])
        if seen.path in ("/reset", "/stock", "/orders"):
            return 200, str(self.orders if seen.path == "/orders" else self.left[product])
        self.seen.append(seen)
        return self.buy(self, seen)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, text, *headers = self.server.answer(
            Seen(self.command, path, dict(urllib.parse.parse_qsl(query)), self.headers, body))
        if not status:
            self.close_connection = True
            return
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(text.encode()))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


def shop_file(**fields):
    usual = {"reset": {"request": "POST /reset?n={stock}"}, "buy": {"request": "POST /buy"},
             "stock": {"request": "GET /stock"}}
    pathlib.Path("shop.json").write_text(json.dumps({**usual, **fields}))
    return "shop.json"


def sell(service, keys=None, **fields):
    keys = {"stock": 3, "buyers": 6, "runs": 1, **(keys or {})}
    return sale(shop=shop_file(url=service.url, **fields), **keys)


def outcome(report, *totals):
    return (report["verdict"], report["exit"], *(report["totals"][name] for name in totals))


# ---- Requests


@pytest.mark.parametrize("kind, body, read", [
    ("application/json", '{"p": "{product}"}', lambda body: json.loads(body)["p"]),
    (None, {"p": "{product}"}, lambda body: json.loads(body)["p"]),
    (None, "p={product}", lambda body: urllib.parse.parse_qs(body)["p"][0]),
    ("text/xml", "<p>{product}</p>", lambda body: xml.etree.ElementTree.fromstring(body).text)])
def test_a_value_stays_text(kind, body, read):
    product = 'a"b\\ & <c>=#?\n{buyer} 茅台'
    headers = {"X-Product": "{product}", **({"Content-Type": kind} if kind else {})}
    with Service() as service:
        report = sell(service, dict(product=product), buy={
            "request": "POST /buy?name={product}&user={buyer}", "headers": headers, "body": body})
    assert outcome(report, "orders", "final_stock", "unknown_orders") == ("safe", 0, 3, 0, 0)
    assert sorted(seen.query["user"] for seen in service.seen) == list("123456")
    for seen in service.seen:
        assert (seen.query["name"], read(seen.body)) == (product, product)
        assert seen.headers["X-Product"].startswith('a"b\\ & <c>=#?%0A{buyer}')


def test_each_buyer_keeps_its_own_cookies():
    def buy(service, seen):
        return 200 if service.take() else 409, "", ("Set-Cookie", f"user={seen.query['user']}")
    with Service(buy) as service:
        sell(service, dict(purchases=2), buy={"request": "POST /buy?user={buyer}"})
    cookies = [(seen.query["user"], seen.headers["Cookie"]) for seen in service.seen]
    assert sorted(pair for pair in cookies if pair[1]) == [(n, f"user={n}") for n in "123456"]


def test_a_redirect_is_followed_only_on_the_same_host():
    with Service() as other:
        def buy(service, seen):
            if seen.path == "/thanks":
                return 200, seen.method
            return 303, "", ("Location", "/thanks" if service.take() else other.url + "/buy")
        with Service(buy) as service:
            report = sell(service, buy={"request": "POST /buy", "ordered": {"contains": "GET"}})
    assert (report["shop"]["answers"], report["verdict"]) == ({"200": 3, "303": 3}, "safe")
    assert other.seen == []


def test_loopback_is_never_reached_through_a_proxy():
    with Service() as proxy, Service() as service:
        report = sell(service, dict(env={"http_proxy": proxy.url, "ALL_PROXY": proxy.url,
                                         "no_proxy": "", "NO_PROXY": ""}))
    assert (report["verdict"], proxy.seen) == ("safe", [])


def over_tls(service, before_handshake=lambda *_: None):
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                   "-keyout key -out cert -subj /CN=shop -addext subjectAltName=IP:127.0.0.1"
                   .split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    context.sni_callback = before_handshake
    service.socket = context.wrap_socket(service.socket, True, do_handshake_on_connect=False)
    service.url = service.url.replace("http", "https")
    return service


def test_https_checks_the_certificate():
    with over_tls(Service()) as service:
        assert sell(service, dict(env={"CURL_CA_BUNDLE": "cert"}))["verdict"] == "safe"
        done = flashlock("run", shop="shop.json")
    assert done.returncode == 3 and "certificate" in done.stderr


@pytest.mark.parametrize("faults, padding", [([], 0), ("kind=repeat,chance=100%", 50000)])
def test_every_tls_handshake_is_done_before_the_first_request(faults, padding):
    events, one_at_a_time = [], threading.Lock()

    def shake_slowly(*_):
        with one_at_a_time:
            threading.Event().wait(0.03)
            events.append("handshake")

    def buy(service, _):
        events.append("request")
        return (200, "") if service.take() else (409, "")
    with over_tls(Service(buy), shake_slowly) as service:
        report = sell(service, dict(env={"CURL_CA_BUNDLE": "cert"}, fault=faults),
                      buy={"request": "POST /buy", "body": "id={request}&p=" + "x" * padding})
    requests = 12 if faults else 6
    first = events.index("request")
    assert events[first:first + requests] == ["request"] * requests
    assert report["shop"]["answers"] == {"200": 3, "409": requests - 3}
    assert all(seen.body.endswith("p=" + "x" * padding) for seen in service.seen)


def test_all_buyers_are_at_the_shop_together():
    door = threading.Barrier(200, timeout=30)

    def buy(service, _):
        door.wait()
        return (200, "") if service.take() else (409, "")
    with Service(buy) as service:
        assert sell(service, dict(buyers=200))["shop"]["answers"] == {"200": 3, "409": 197}


# ---- The books


@pytest.mark.parametrize("status", [0, 500])
@pytest.mark.parametrize("takes", [True, False])
def test_an_unknown_order_is_taken_either_way_and_never_sent_again(status, takes):
    def buy(service, _):
        if len(service.seen) == 2:
            return status, str(takes and service.take())
        return (200, "") if service.take() else (409, "")
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, purchases=5), orders={"request": "GET /orders"})
    assert outcome(report, "orders", "unknown_orders") == ("safe", 0, 3 - takes, 1)
    assert len(service.seen) == 5


def test_the_shop_s_own_count_finds_an_order_that_was_never_recorded():
    def buy(service, _):
        ordered = service.take()
        service.orders = min(service.orders, 2)
        return (200, "") if ordered else (409, "")
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, purchases=5), orders={"request": "GET /orders"},
                      writes_within="0s")
    assert outcome(report) == ("corrupt", 1)
    assert "1 order was confirmed but not recorded" in report["cause"]


@pytest.mark.parametrize("delay, fields, expected", [
    (2, {}, ("safe", 0)), (6.5, {"writes_within": "20s"}, ("safe", 0)),
    (60, {}, ("inconclusive", 3))])
def test_a_shop_may_write_after_it_has_answered(delay, fields, expected):
    queue = []

    def buy(service, _):
        if len(queue) == 3:
            return 409, ""
        queue.append(threading.Timer(delay if queue else 0, service.take))
        queue[-1].start()
        return 202, ""
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, purchases=4), **fields)
    for write in queue:
        write.cancel()
    assert outcome(report) == expected
    assert expected[0] == "safe" or "writes_within" in report["cut_short"]


def test_the_late_writes_of_an_oversold_sale_do_not_reach_the_next():
    def write(service):
        with service.mutex:
            service.left["1"] -= 1

    def buy(service, seen):
        """It checks no stock, and knows a repeat."""
        with service.mutex:
            if seen.query["id"] not in queue:
                queue[seen.query["id"]] = threading.Timer(delays.pop(0), write, [service])
                queue[seen.query["id"]].start()
        return 202, ""
    queue, delays = {}, [0.3, *[1.3] * 5, 1.5, 1.5]
    with Service(buy) as service:
        shop = shop_file(url=service.url, buy={"request": "POST /buy?id={request}"})
        report = report_of("compare", shop=shop, stock=4, buyers=6, runs=1)
    rows = [(row["scenario"], row["verdict"]) for row in report["rows"] if not row.get("skipped")]
    assert rows == [("none", "corrupt"), ("repeat", "safe")]


@pytest.mark.parametrize("buyers", [2, 3])
def test_a_sale_with_no_race_for_the_last_item_is_no_answer(buyers):
    with Service() as service:
        report = sell(service, dict(buyers=buyers))
    assert outcome(report) == ("inconclusive", 3) and "the last item" in report["no_answer"]


def test_buyers_whom_a_busy_shop_refused_come_back_for_the_last_item():
    turns = itertools.count()
    with Service(lambda shop, _: (409 if next(turns) % 3 or not shop.take() else 200, "")) as shop:
        assert outcome(sell(shop), "final_stock") == ("safe", 0, 0)


def test_a_running_shop_with_no_lock_is_not_safe_after_one_lucky_sale():
    turns = itertools.count()
    with Service(lambda shop, _: (200 if shop.take() or next(turns) == 26 else 409, "")) as shop:
        report = sale(shop=shop_file(url=shop.url), stock=3, buyers=6)
    assert outcome(report, "oversold") == ("corrupt", 1, 1)
    assert any("was run 9 times" in note for note in report["notes"])


@pytest.mark.parametrize("ordered", [None, {"json": "/code", "equals": "0"}])
def test_a_wrong_ordered_is_no_answer_and_the_right_one_is_suggested(ordered):
    def buy(service, _):
        return 200, json.dumps({"code": 0 if service.take() else 7})
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, purchases=7),
                      buy={"request": "POST /buy", "ordered": ordered})
    assert outcome(report, "oversold") == ("inconclusive", 3, 0)
    assert '200 `{"code": 7}`' in report["no_answer"]
    assert report["no_answer"].endswith('"ordered": {"json":"/code","equals":0}')


def test_a_rate_limit_does_not_hide_that_sold_out_has_status_200():
    def buy(service, _):
        if len(service.seen) <= 3:
            return 429, "slow down"
        return 200, json.dumps({"code": 0 if service.take() else 7})
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, purchases=10))
    assert outcome(report, "oversold") == ("inconclusive", 3, 0)
    assert report["no_answer"].endswith('"ordered": {"json":"/code","equals":0}')


def test_an_answer_that_is_too_long_to_keep_is_an_unknown_order():
    def buy(service, _):
        return 200, " " * (len(service.seen) == 2) * (1 << 20) + json.dumps({"ok": service.take()})
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, purchases=5),
                      buy={"request": "POST /buy", "ordered": {"json": "/ok", "equals": True}})
    assert outcome(report, "orders", "unknown_orders") == ("safe", 0, 2, 1)


def test_a_login_page_is_no_order():
    with Service(lambda *_: (200, "please log in")) as service:
        report = sell(service, dict(runs=2), writes_within="0s")
    assert report["exit"] == 3
    assert "the stock never changed" in report["no_answer"] and "log in" in report["no_answer"]


def test_compare_leaves_a_unit_over_for_a_shop_that_checks_for_only_one():
    def buy(service, seen):
        with service.mutex:
            has_one = service.left["1"] > 0
            service.left["1"] -= has_one * int(seen.query["q"])
        return 200 if has_one else 409, ""
    with Service(buy) as service:
        shop = shop_file(url=service.url, buy={"request": "POST /buy?q={quantity}"})
        report = report_of("compare", shop=shop, quantity=2, runs=1)
        even = report_of("compare", shop=shop, quantity=2, stock=10, runs=1)
    assert report["rows"][0]["verdict"] == "corrupt"
    assert "give --stock 11" in " ".join(even["notes"])


def test_products_and_quantities_have_books_of_their_own():
    def buy(service, seen):
        return (200, "") if service.take(seen.query["p"], int(seen.query["q"])) else (409, "")
    with Service(buy) as service:
        report = sell(service, dict(products=2, quantity=3, stock=10, buyers=40, seed=1),
                      reset={"request": "POST /reset?n={stock}&p={product}"},
                      stock={"request": "GET /stock?p={product}"},
                      buy={"request": "POST /buy?p={product}&q={quantity}"})
    assert outcome(report, "orders", "units_sold", "final_stock") == ("safe", 0, 6, 18, 2)


@pytest.mark.parametrize("dedupes, stock, ends", [
    (False, 9, ("corrupt", 1, 2)), (True, 9, ("safe", 0, 0)),
    (False, 1, ("inconclusive", 3, 0))])
def test_a_customer_with_no_answer_sends_again(dedupes, stock, ends):
    known, all_have_come = set(), threading.Barrier(3)

    def buy(service, seen):
        with service.mutex:
            is_known = dedupes and seen.body in known
            known.add(seen.body)
        all_have_come.wait(10)
        return 200 if is_known or service.take() else 409, ""
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, stock=stock, client_timeout="20ms", resends=2),
                      buy={"request": "POST /buy", "body": "id={request}"})
    assert outcome(report, "repeat_orders") == ends
    assert len(service.seen) == 3 * len(known)


def test_an_answer_calls_the_resend_off():
    with Service() as service:
        report = sell(service, dict(client_timeout="20s"))
    assert report["verdict"] == "safe" and report["shop"]["answers"] == {"200": 3, "409": 3}


@pytest.mark.parametrize("chance, verdict", [("30%", "safe"), ("0.001%", "inconclusive")])
def test_a_series_needs_a_chance_repeat_in_only_one_sale(chance, verdict):
    def buy(service, seen):
        with service.mutex:
            is_new = seen.body not in known
            known.add(seen.body)
        return 200 if not is_new or service.take() else 409, ""
    known = set()
    with Service(buy) as service:
        report = sell(service, dict(buyers=1, runs=6, seed=1, fault=f"repeat,chance={chance}"),
                      buy={"request": "POST /buy", "body": "id={request}"})
    assert report["verdict"] == verdict and len(service.seen) < 12


def test_stock_of_another_product_does_not_test_a_repeat():
    with Service(lambda it, seen: (200 if it.take(seen.query["p"]) else 409, "")) as service:
        report = sell(service, dict(products=2, stock=1, buyers=1, fault="repeat,hold=1"),
                      reset={"request": "POST /reset?n={stock}&p={product}"},
                      stock={"request": "GET /stock?p={product}"},
                      buy={"request": "POST /buy?p={product}&id={request}"})
    assert outcome(report, "final_stock") == ("inconclusive", 3, 1)


def test_resends_do_not_stand_in_for_the_race_for_the_last_item():
    def buy(service, seen):
        time.sleep(0.1)
        return 200 if service.take() else 409, ""
    with Service(buy) as service:
        shop = shop_file(url=service.url, buy={"request": "POST /buy", "body": "id={request}"})
        rows = report_of("compare", runs=1, shop=shop, client_timeout="20ms")["rows"]
    assert [row["verdict"] for row in rows if "skipped" not in row] == ["safe", "corrupt"]


@pytest.mark.parametrize("dedupes, verdict", [(True, "safe"), (False, "corrupt")])
def test_a_running_shop_meets_the_hazards_that_need_no_redis(dedupes, verdict):
    known, mutex = {}, threading.Lock()

    def buy(service, seen):
        with mutex:
            if not (dedupes and seen.body in known):
                known[seen.body] = service.take()
            return 200 if known[seen.body] else 409, ""
    with Service(buy) as service:
        report = report_of("compare", runs=1, shop=shop_file(
            url=service.url, buy={"request": "POST /buy", "body": "id={request}"}))
    rows = {row["scenario"]: row for row in report["rows"] if "skipped" not in row}
    assert {name: row["verdict"] for name, row in rows.items()} == {
        "none": "safe", "repeat": verdict}
    assert rows["repeat"]["summary"]["repeat_orders"]["max"] == (0 if dedupes else 5)
    assert dedupes or "5 repeated requests were ordered twice" in rows["repeat"]["cause"]


@pytest.mark.parametrize("guarded, verdict", [(False, "at-risk"), (True, "safe")])
def test_the_locks_of_a_running_shop_are_watched(guarded, verdict):
    with UserRedis() as server:
        def buy(service, _):
            with contextlib.suppress(redis.exceptions.LockNotOwnedError), \
                    server.client.lock("lock", timeout=0.2 if len(service.seen) == 3 else 10):
                threading.Event().wait(0.4 if len(service.seen) == 3 else 0)
                ordered = service.take()
            return 200 if ordered else 409, ""
        with Service(buy) as service:
            report = sell(service, dict(buyers=1, purchases=5, redis="env",
                                        env={"FLASHLOCK_REDIS": server.url}), guarded=guarded)
    assert (report["verdict"], report["totals"]["overruns"]) == (verdict, 1)


@pytest.mark.parametrize("release, work, guarded, verdict", [
    ("by DEL", 0.4, False, "inconclusive"), ("by DEL", 0.4, True, "safe"),
    ("by DEL", 0, False, "safe"), ("only in time", 0.4, False, "inconclusive")])
def test_a_hold_that_may_have_outlived_its_lease_is_no_answer(release, work, guarded, verdict):
    """The third hold's late DEL comes on another connection, as from a pool; or it sends none."""
    with UserRedis() as server, redis.Redis.from_url(server.url) as other:
        def buy(service, _):
            is_third = len(service.seen) == 3
            lock = server.client.lock("lock", timeout=0.2 if is_third and work else 10)
            lock.acquire()
            threading.Event().wait(work if is_third else 0)
            ordered = service.take()
            if release == "by DEL":
                (other if is_third else server.client).delete("lock")
            elif not is_third:
                lock.release()
            return 200 if ordered else 409, ""
        with Service(buy) as service:
            report = sell(service, dict(buyers=1, purchases=5, redis="env",
                                        env={"FLASHLOCK_REDIS": server.url}), guarded=guarded)
    assert (report["verdict"], report["totals"]["overruns"]) == (verdict, 0)
    assert verdict == "safe" or "a lease ran out" in report["no_answer"]


# ---- A service that flashlock starts

SERVER = f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT"
IN_A_FILE = dict(start=SERVER, instances=1, reset={"command": "echo $STOCK > left"},
                 stock={"command": "cat left"})


@pytest.mark.parametrize("fields, said", [
    (dict(start="echo no such module; exit 4"), ["start: ", "exit code 4", "no such module"]),
    (dict(reset={"command": "echo no table >&2; false"}), ["reset: ", "exit code 1", "no table"]),
    (dict(reset={"command": "echo 7 > left"}), ["reset: ", "a stock of 7, and 20 was asked for"]),
    (dict(reset={"request": "POST /reset"}), ["reset: ", "answered 501", "Unsupported method"]),
    (dict(stock={"command": "echo plenty"}), ["stock: ", "`plenty` is not a whole number"]),
    (dict(stock={"command": "cat left", "json": "/a"}), ["stock: ", "no whole number at /a"]),
    (dict(stock={"redis_key": "left"}), ["stock: ", "no such key"])])
def test_a_service_that_will_not_play_ends_with_the_cause(fields, said):
    done = flashlock("run", shop=shop_file(**{**IN_A_FILE, **fields}))
    assert done.returncode == 3
    assert [words for words in said if words not in done.stderr] == []


def test_only_the_end_of_a_service_s_output_stays_in_memory():
    start = "head -c 20000000 /dev/zero; " \
            "until [ $(stat -L -c %b /proc/$$/fd/1) -lt 9000 ]; do sleep 0.1; done; exit 4"
    assert "exit code 4" in flashlock("run", shop=shop_file(start=start), seconds=30).stderr


def test_secrets_reach_no_output_and_no_command_line():
    start = "cat /proc/$$/cmdline > line; echo $REDIS_PASSWORD > password; " \
            "echo '{env:TOKEN}' $REDIS_URL; exit 1"
    done = flashlock("run", shop=shop_file(start=start), env={"TOKEN": SECRET})
    assert "{env:TOKEN} redis://:PASSWORD@127.0.0.1" in done.stderr
    for secret in (SECRET, pathlib.Path("password").read_text().strip()):
        assert secret not in done.stderr + pathlib.Path("line").read_text()

    def echo(_, seen):
        encoded = urllib.parse.quote(seen.query["key"], "")
        return 401, f"{seen.headers['X-Key']} {seen.body} {encoded}"
    with Service(echo) as service:
        report = sell(service, dict(env={"TOKEN": SECRET}), buy={
            "request": "POST /buy?key={env:TOKEN}", "headers": {"X-Key": "{env:TOKEN}"},
            "body": {"key": "{env:TOKEN}"}})
    assert service.seen[0].headers["X-Key"] == SECRET
    assert report["exit"] == 3 and "t0ken" not in json.dumps(report)


def is_alive(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"


def test_the_proxy_wants_a_password_and_no_process_outlives_a_kill():
    start = "sleep 600 & echo $$ $! $REDIS_PORT > new; mv new ids; wait"
    with subprocess.Popen(arguments("run", shop=shop_file(start=start))) as program:
        try:
            wait_until(lambda: os.path.exists("ids"))
            *pids, port = map(int, pathlib.Path("ids").read_text().split())
            with pytest.raises(redis.AuthenticationError):
                redis.Redis("127.0.0.1", port).ping()
            assert all(map(is_alive, pids))
        finally:
            program.kill()
    wait_until(lambda: not any(map(is_alive, pids)))


@pytest.mark.parametrize("attempt", range(5))
def test_no_process_outlives_a_kill_at_the_moment_that_the_service_starts(attempt):
    start = "sleep 60 & echo $! > id; kill -9 $PPID"
    # On one core, the service often gets this far before flashlock runs again.
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    done = subprocess.run(one_core + arguments("run", shop=shop_file(start=start)), timeout=60)
    assert done.returncode == -signal.SIGKILL
    wait_until(lambda: not is_alive(int(pathlib.Path("id").read_text())))


# ---- Bad input. Names that end in .invalid can never be found.

HERE = "http://127.0.0.1:1"


@pytest.mark.parametrize("fields, keys, said", [
    (dict(url="http://shop.invalid"), {}, "--allow-remote"),
    (dict(url="http://127.0.0.1@shop.invalid"), {}, "--allow-remote"),
    (dict(url="http://127.0.0.1.shop.invalid"), {}, "--allow-remote"),
    (dict(url=HERE), dict(redis="redis://cache.invalid"), "--allow-remote"),
    (dict(url="ftp://127.0.0.1"), {}, "url: it is not the address"),
    ({}, {}, 'exactly one of "start"'),
    (dict(start="true", writes_within="soon"), {}, "writes_within: "),
    (dict(start="true", instances=0), {}, "instances: "),
    (dict(start="true", gaurded=True), {}, "guarded"),
    (dict(start="true", stock=20), {}, "stock: it is not an object"),
    (dict(start="true", buy={"request": "/buy"}), {}, "a method and a path"),
    (dict(start="true", buy={"request": "POST /{byer}"}), {}, "did you mean {buyer}?"),
    (dict(start="true", buy={"request": "POST /{env:NO_SUCH}"}), {}, "set NO_SUCH"),
    (dict(start="true", buy={"request": "POST /", "ordered": {"json": "/a"}}), {}, "go together"),
    (dict(start="true", stock={"request": "GET /", "json": "left"}), {}, "not a JSON Pointer"),
    (dict(start="true"), dict(fault="kind=restart,hold=1"), "a shop cannot have this fault"),
    (dict(start="true"), dict(fault="kind=repeat,hold=1"), "has no {request}"),
    (dict(start="true"), dict(quantity=2), "put {quantity}"),
    (dict(start="true"), dict(products=2), "put {product} in"),
    (dict(start="true"), dict(engine="virtual"), "only in real time"),
    (dict(start="true"), dict(out="shop.json"), "is an input"),
    (dict(url=HERE), dict(fault="kind=evict,hold=1"), 'give "start"'),
    (dict(url=HERE, stock={"redis_key": "left"}),
     dict(env={"FLASHLOCK_REDIS": "redis://127.0.0.1:1"}), "add --redis")])
def test_bad_input_is_refused_before_anything_starts(fields, keys, said):
    done = flashlock("run", shop=shop_file(**fields), **keys)
    assert done.returncode == 2 and said in done.stderr
