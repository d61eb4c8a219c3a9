# cimut as a service: NATS, InfluxDB, Grafana and the four services. See docs/deployment.md.
name: cimut

x-service: &service
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  depends_on: [nats]
  # The services read your keys, so they run as you.
  user: ${CIMUT_UID:?set it to the output of id -u}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    HOME: /nonexistent
    NATS_URL: nats://nats:4222
    NATS_USER: cimut
    NATS_PASSWORD: ${NATS_PASSWORD:?choose a password}
  volumes:
    # A campaign names files by path, so they must be at the same path here.
    - type: bind
      source: ${CIMUT_SECRETS:?set it to the directory of your keys, known_hosts and clouds.yaml}
      target: ${CIMUT_SECRETS}
      read_only: true

services:
  injector:
    <<: *service
    command: [cimut-injector]
    stop_grace_period: 7m # it restores its hosts before it exits
  restarter:
    <<: *service
    command: [cimut-restarter]
  workload:
    <<: *service
    command: [cimut-workload]
  collector:
    <<: *service
    command: [cimut-collector]
    environment:
      <<: *environment
      INFLUX_URL: &influx-url http://influxdb:8086
      INFLUX_BUCKET: cimut
      INFLUX_TOKEN: &influx-token cimut:${INFLUX_PASSWORD:?choose a password}

  nats:
    image: nats:2.15
    command: [-c, /etc/nats/cimut.conf]
    restart: unless-stopped
    environment:
      NATS_USER: cimut
      # NATS parses the value as configuration, so it is quoted.
      NATS_PASSWORD: "'${NATS_PASSWORD}'"
    ports: ["127.0.0.1:4222:4222"]
    volumes: [./nats/nats.conf:/etc/nats/cimut.conf:ro, nats:/data]
  influxdb:
    image: influxdb:1.8.10
    restart: unless-stopped
    environment:
      INFLUXDB_DB: cimut
      INFLUXDB_HTTP_AUTH_ENABLED: "true"
      INFLUXDB_REPORTING_DISABLED: "true"
      INFLUXDB_ADMIN_USER: cimut
      INFLUXDB_ADMIN_PASSWORD: ${INFLUX_PASSWORD}
    volumes: [influxdb:/var/lib/influxdb]
  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      INFLUX_URL: *influx-url
      INFLUX_BUCKET: cimut
      INFLUX_TOKEN: *influx-token
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  nats:
  influxdb:
  grafana:
