# Faults in httpbin 0.7.0, a Flask service under gunicorn. See README.md.
name: httpbin
targets:
  - via_ssh: true # the service listens on the host's loopback
    hosts:
      - ssh: ${EXAMPLE_HOST}
        sudo: true
source_root: /srv/httpbin/src
services:
  manager: command
  modules: {httpbin: [gunicorn]}
  commands:
    restart: /srv/httpbin/ctl restart
    pid: cat /srv/httpbin/{service}.pid
logs:
  files: ["/srv/httpbin/{service}.log"]
workload:
  http:
    - {name: echo-query, url: "http://127.0.0.1:8000/get?fruit=apple", expect: {json: {args.fruit: apple}}}
    - {name: refuse-stranger, url: "http://127.0.0.1:8000/basic-auth/ann/sesame", expect: {status: 401}}
    - {name: echo-body, url: "http://127.0.0.1:8000/post", body: '{"count": 2}', expect: {json: {json.count: 2}}}
faults:
  # No worker can load the application, so the master gives up.
  - id: wrong-import
    file: httpbin/core.py
    line: 29
    original: from .utils import weighted_choice
    mutated: from .util import weighted_choice
    expect: [explicit-error]
  # A worker dies in a request. The master lives and forks another, so the service never looks down.
  - id: worker-exit
    file: httpbin/core.py
    line: 458
    original: return status_code(401)
    mutated: raise SystemExit(1)
    expect: [functional-impact]
  # Silent: the answer is 200, without the body that was sent.
  - id: lost-body
    file: httpbin/helpers.py
    line: 182
    original: json.loads(data.decode('utf-8'))
    mutated: None
    expect: [functional-impact]
  # The line runs, but no step looks at the header.
  - id: no-credentials
    file: httpbin/core.py
    line: 105
    original: "'true'"
    mutated: "'false'"
    expect: [no-effect]
  # No step asks for a delay.
  - id: unbounded-delay
    file: httpbin/core.py
    line: 560
    original: min(float(delay), 10)
    mutated: float(delay)
    expect: [not-activated]
