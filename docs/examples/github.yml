name: conformance
on: [push, pull_request]

jobs:
  certify:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --git "$HARNESS" relay-conformance
        env:
          HARNESS: ${{ vars.RELAY_CONFORMANCE_GIT_URL }}
      # On the host's network, the server can reach the webhook receiver on loopback.
      - run: docker build --tag server . && docker run --detach --network host server
      - run: >
          relay-conformance run --target http://localhost:8080 --wait 60
          --known-failures known-failures.txt --partition ${{ matrix.part }}/3
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: part-${{ matrix.part }}
          path: reports/report.json

  verdict:
    needs: certify
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --git "$HARNESS" relay-conformance
        env:
          HARNESS: ${{ vars.RELAY_CONFORMANCE_GIT_URL }}
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: parts
      - run: relay-conformance merge parts/*/report.json --report-dir reports
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
