conformance:
  image: rust:1.95
  variables:
    # One network for the job and its service, so that the server can reach the webhook receiver as `build`.
    FF_NETWORK_PER_BUILD: "true"
  services:
    - name: $CI_REGISTRY_IMAGE:$CI_COMMIT_SHA
      alias: server
  script:
    - cargo install --locked --git "$RELAY_CONFORMANCE_GIT_URL" relay-conformance
    - >
      relay-conformance run --target http://server:8080 --wait 60
      --webhook-listen 0.0.0.0:9000 --webhook-url http://build:9000
      --known-failures known-failures.txt
  artifacts:
    when: always
    paths: [reports]
    reports:
      junit: reports/junit.xml
