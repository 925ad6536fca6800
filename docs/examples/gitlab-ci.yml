# RELAY_CONFORMANCE_GIT_URL is a CI/CD variable: where the harness's source is. The runner has to allow Docker in Docker.
conformance:
  image: docker:27
  services: [docker:27-dind]
  variables:
    DOCKER_TLS_CERTDIR: /certs
  # `cargo install` does nothing if the cached binary is of the same commit.
  cache:
    key: relay-conformance
    paths: [.harness]
    when: always
  script:
    - mkdir -p .harness && touch known-failures.txt
    - docker build --tag server . && docker run --detach --name server server
    # In the server's network, the harness reaches it on loopback, and it reaches the webhook receiver.
    - >
      docker run --network container:server --volume "$PWD:/work" --workdir /work --env RELAY_CONFORMANCE_GIT_URL rust:1.95
      sh -c 'cargo install --locked --root .harness --git "$RELAY_CONFORMANCE_GIT_URL" relay-conformance &&
      .harness/bin/relay-conformance run --target http://localhost:8080 --wait 60 --known-failures known-failures.txt'
  artifacts:
    when: always
    paths: [reports]
    reports:
      junit: reports/junit.xml
