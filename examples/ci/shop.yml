# A GitHub Actions workflow that fails the build when a hazard breaks your shop (exit 1), or when
# flashlock could not test it (exit 3). docs/shop.md says how to write shop.json.
#
# Copy this file to .github/workflows/. It expects flashlock's source at tools/flashlock.
name: Shop
on: [push, pull_request]

jobs:
  hazards:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      # Add the steps that build your service and start its test database.

      - name: Try each hazard
        run: tools/flashlock/scripts/run compare --shop shop.json --expect verdict=safe --html shop.html

      - name: Keep the page
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shop
          path: shop.html
