# Faults in a C service, which must be built before an edit has any effect. See README.md.
name: tickets
targets:
  - via_ssh: true # the service listens on the host's loopback
    hosts:
      - ssh: ${EXAMPLE_HOST}
        sudo: true
source_root: /srv/tickets
services:
  manager: command
  modules: {hall: [tickets]}
  build: make -s -C /srv/tickets tickets
  commands:
    restart: /srv/tickets/ctl restart
    pid: cat /srv/tickets/{service}.pid
logs:
  files: ["/srv/tickets/{service}.log"]
workload:
  timeout: 3s
  http:
    - {name: reset, method: POST, url: "http://127.0.0.1:8001/reset"}
    - {name: first-seat, method: POST, url: "http://127.0.0.1:8001/buy", expect: {json: {seat: 1}}}
    - {name: last-seat, method: POST, url: "http://127.0.0.1:8001/buy", expect: {json: {seat: 2}}}
    - {name: sold-out, method: POST, url: "http://127.0.0.1:8001/buy", expect: {status: 409}}
    - {name: none-left, url: "http://127.0.0.1:8001/left", expect: {json: {left: 0}}}
faults:
  # A segmentation fault at the first request.
  - id: null-request
    file: tickets.c
    line: 23
    original: starts_with(request,
    mutated: starts_with(NULL,
    expect: [explicit-error]
  # One seat too many is sold.
  - id: oversold
    file: tickets.c
    line: 27
    original: sold < seats
    mutated: sold <= seats
    expect: [functional-impact]
  # The client waits for the end of an answer for ever.
  - id: never-closed
    file: tickets.c
    line: 50
    original: close(client);
    mutated: ""
    expect: [functional-impact]
  # No step asks for an unknown page. C gets no probes, so cimut cannot tell that the line never ran.
  - id: wrong-status
    file: tickets.c
    line: 34
    original: client, 404
    mutated: client, 200
    expect: [no-effect]
