# A GitHub Actions workflow that fails the build when the lock's TTL is too short for the measured
# hold times (exit 1), or when there are too few times to tell (exit 3).
#
# Copy this folder to ci/ in your service's repository, and this file to .github/workflows/.
# It expects flashlock's source at tools/flashlock, as a submodule or a copy.
name: Lock TTL
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      LOCK_TTL: 10s # better still, read it from your service's own configuration
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Build flashlock
        run: |
          tools/flashlock/scripts/run list
          echo "$PWD/tools/flashlock/build/release" >>"$GITHUB_PATH"

      - name: Check the TTL
        run: flashlock tune ci/checkout.json --risk 1% --pause 2s --seed 1 --check "$LOCK_TTL"

      - name: Keep the report
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: lock-ttl
          path: results/
