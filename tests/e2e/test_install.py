"""The help, the schema, the man page, the completion, and the package that holds them."""
import json
import os
import pathlib
import re
import subprocess
import tempfile

import jsonschema
import pytest

from harness import PROGRAM, ROOT, SANITIZED, flashlock, sale
from links import broken_links

pytestmark = pytest.mark.cpu
BUILD = pathlib.Path(PROGRAM).parent
NOBODY = 65534


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commands():
    section = flashlock("--help").stdout.split("Commands:")[1].split("Examples:")[0]
    return re.findall(r"^  (\w+)", section, re.M)


def options_of(command):
    return re.findall(r"^  (--[\w-]+)", flashlock(command, "--help").stdout, re.M)


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(flashlock("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_every_command_has_help_with_examples():
    assert re.fullmatch(r"flashlock \d+\.\d+\.\d+\n", flashlock("--version").stdout)
    assert {"run", "report", "list", "show"} <= set(commands())
    for command in commands():
        done = flashlock(command, "-h")
        assert done.returncode == 0 and f"Examples:\n  flashlock {command}" in done.stdout
        assert flashlock("help", command).stdout == flashlock(command, "--help").stdout


def test_the_list_has_every_builtin():
    names, listed = flashlock("list").stdout.split(), flashlock("list", "scenarios").stdout
    for path in (ROOT / "scenarios").glob("*.json"):
        assert path.stem in names and f"\n  {path.stem} " in listed
    assert re.search(r"iphone-oversell +corrupt", listed)


def test_the_schema_accepts_builtins_and_saved_scenarios(validator):
    for path in (ROOT / "scenarios").glob("*.json"):
        validator.validate(json.loads(path.read_text()))
    saved = sale(engine="virtual", like="redsync", work="1ms,2ms", expect="oversold.share<=1%",
                 fault=["slowdown,chance=1%,for=1s,times=2.5", "clock-jump,hold=1,by=1.5s"])
    validator.validate({"$schema": "scenario.schema.json", **saved["scenario"]})


@pytest.mark.parametrize("scenario", [
    {"stok": 1}, {"stock": 1.5}, {"buyers": 0}, {"ttl": 500}, {"ttl": "500"}, {"lock": "mutex"},
    {"renew": "never"}, {"work": 5}, {"expect": {"oversell": 0}}, {"expect": {"verdict": "ok"}},
    {"faults": [{"kind": "pause", "hold": 1}]}, {"faults": [{"kind": "crash"}]},
    {"faults": [{"kind": "crash", "hold": 1, "nodes": 1}]},
], ids=json.dumps)
def test_the_schema_refuses_what_the_program_does(validator, scenario):
    assert not validator.is_valid(scenario)
    assert flashlock("run", "-", stdin=json.dumps(scenario)).returncode == 2


def test_the_docs_name_every_key_and_command(validator):
    page = (ROOT / "docs/scenarios.md").read_text() + (ROOT / "docs/orders.md").read_text()
    assert [key for key in validator.schema["properties"] if f"`{key}`" not in page] == []
    page = (ROOT / "docs/commands.md").read_text()
    assert [name for name in commands() if f"`flashlock {name}" not in page] == []


def test_the_man_page_is_sound_and_has_every_option():
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], text=True,
                          input=flashlock("manual").stdout, capture_output=True)
    assert done.stderr == ""
    for command in commands():
        assert f"flashlock {command}" in done.stdout
        assert set(options_of(command)) - set(done.stdout.split()) == {"--help"}


def bash_completes(*words):
    script = flashlock("completion", "bash").stdout + """
        COMP_WORDS=(flashlock "$@") COMP_CWORD=$#
        _flashlock flashlock "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}"
    """
    return output_of("bash", "-c", script, "bash", *words).split()


def test_bash_completes_commands_options_names_and_files():
    pathlib.Path("try.json").touch()
    assert bash_completes("ru") == ["run"]
    assert bash_completes("run", "--") == options_of("run")
    assert bash_completes("run", "--update", "a") == ["atomic"]
    assert bash_completes("run", "--update", "=", "a") == ["atomic"]  # as bash splits --update=a
    assert bash_completes("run", "--ttl", "") == []
    assert {"try-once", "try.json"} <= set(bash_completes("run", "try"))


def test_zsh_completes_at_a_real_prompt():
    pathlib.Path("_flashlock").write_text(flashlock("completion", "zsh").stdout)
    script = r"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D'
        zpty -w shell 'flashlock() { print -r -- "got<$*>" | tr a-z A-Z }'
        zpty -w shell $'flashlock ru\ttry-onc\t--on-l\tabo\t'
        zpty -r shell seen '*GOT<*>*'
        print -r -- $seen
    """
    seen = output_of("zsh", "-fc", script, timeout=60, env={**os.environ, "TERM": "xterm"})
    assert "GOT<RUN TRY-ONCE --ON-LOST-LOCK=ABORT>" in seen


def assert_the_docs_link_only_to_what_is_installed(prefix):
    pages = list((prefix / "share/doc/flashlock").rglob("*.md"))
    assert {"README.md", "queue.md"} <= {page.name for page in pages}
    assert [link for page in pages for link in broken_links(page)] == []


def assert_works_for_an_ordinary_user(prefix):
    for name in ("man/man1/flashlock.1.gz", "flashlock/scenario.schema.json",
                 "bash-completion/completions/flashlock", "doc/flashlock/docs/install.md",
                 "doc/flashlock/examples/right/acquire.lua"):
        assert (prefix / "share" / name).stat().st_size > 0
    with tempfile.TemporaryDirectory() as home:
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        os.chmod(home, 0o777)
        output_of(prefix / "bin/flashlock", "run", "try-once", cwd=home,
                  env={"PATH": os.environ["PATH"]}, **user)
        [report] = pathlib.Path(home, "results").iterdir()
        assert json.loads(report.read_text())["totals"]["orders"] >= 1


@pytest.fixture
def open_folder():
    """One that another user can enter, as pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield pathlib.Path(folder)


@pytest.mark.skipif(SANITIZED, reason="a sanitized program is never installed")
def test_the_installed_program_runs_a_sale(open_folder):
    output_of("cmake", "--install", BUILD, "--prefix", open_folder)
    assert_works_for_an_ordinary_user(open_folder)
    assert_the_docs_link_only_to_what_is_installed(open_folder)
    assert (open_folder / "share/zsh/site-functions/_flashlock").exists()


@pytest.mark.skipif(SANITIZED or not os.path.exists("/etc/debian_version"),
                    reason="the package is of a plain build, on Debian")
def test_the_unpacked_package_runs_a_sale(open_folder, tmp_path):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob("flashlock_*.deb")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    for name in ("redis-server | valkey-server", "libhiredis", "libglib2.0", "libcjson", "libcsv"):
        assert name in depends
    output_of("dpkg-deb", "--extract", package, open_folder)
    assert_works_for_an_ordinary_user(open_folder / "usr")
    assert_the_docs_link_only_to_what_is_installed(open_folder / "usr")
    assert (open_folder / "usr/share/zsh/vendor-completions/_flashlock").exists()
