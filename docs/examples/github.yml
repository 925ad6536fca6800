name: conformance
on: [push, pull_request]

jobs:
  certify:
    runs-on: ubuntu-latest
    env:
      # A repository variable: where the harness's source is.
      HARNESS: ${{ vars.RELAY_CONFORMANCE_GIT_URL }}
    steps:
      - uses: actions/checkout@v4
      - id: harness
        run: echo "commit=$(git ls-remote "$HARNESS" HEAD | cut -f1)" >> "$GITHUB_OUTPUT"
      # The harness is compiled once for each of its commits.
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/relay-conformance
          key: relay-conformance-${{ runner.os }}-${{ steps.harness.outputs.commit }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$HARNESS" --rev "${{ steps.harness.outputs.commit }}" relay-conformance
      # Saved here, since a job that fails saves no cache at its end.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/relay-conformance
          key: ${{ steps.cache.outputs.cache-primary-key }}
      # On the host's network, the server can reach the webhook receiver on loopback.
      - run: docker build --tag server . && docker run --detach --network host server
      - run: >
          touch known-failures.txt &&
          relay-conformance run --target http://localhost:8080 --wait 60 --known-failures known-failures.txt
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
