"""mutate.py BUILD [WORD]: makes each edit of edits.txt to a copy, and expects a test to fail.

With no BUILD, it only checks that each edit still fits the code.
"""
import pathlib
import subprocess
import sys

HERE = pathlib.Path(__file__).resolve().parent
SOURCES = HERE.parents[1] / "src"
BUILD = pathlib.Path(*sys.argv[1:2])
PROGRAMS = BUILD / "tests/mutation"


def edits():
    for line in (HERE / "edits.txt").read_text().splitlines():
        if line.startswith("["):
            name = line.strip("[]")
        elif line and not line.startswith("#"):
            yield (name, *line.split("  =>  "))


def tests_pass(text):
    """`text` takes the place of the file that it was copied from. It must compile."""
    (PROGRAMS / "mutant.c").write_text(text)
    built = subprocess.run(["cmake", "--build", BUILD, "--target", "mutants"], text=True,
                           capture_output=True)
    if built.returncode:
        sys.exit(built.stdout + built.stderr)
    return all(subprocess.run(["timeout", "20", PROGRAMS / test], capture_output=True).returncode
               == 0 for test in ("mutant_checker", "mutant_account",
                                 "mutant_stuck"))


def main():
    chosen = [edit for edit in edits() if "".join(sys.argv[2:]) in " ".join(edit)]
    texts = {name: (SOURCES / name).read_text() for name, _, _ in chosen}
    stale = [f"{name} must hold this once: {old}" for name, old, _ in chosen
             if texts[name].count(old) != 1]
    if stale or not chosen:
        sys.exit("\n".join(stale) or "No edit matches.")
    if len(sys.argv) == 1:
        return
    if not all(map(tests_pass, texts.values())):
        sys.exit("The tests fail before any edit.")

    survivors = 0
    for name, old, new in chosen:
        if tests_pass(texts[name].replace(old, new)):
            print(f"No test notices, in {name}: {old}  =>  {new}", flush=True)
            survivors += 1
    print(f"{len(chosen) - survivors} of {len(chosen)} edits made a test fail.")
    sys.exit(survivors > 0)


main()
