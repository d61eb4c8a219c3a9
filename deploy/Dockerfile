# The four services. Build from the repository's root: docker build -f deploy/Dockerfile .
FROM golang:1.27 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/ \
    ./services/injector/cmd/... ./services/restarter/cmd/... ./services/workload/cmd/... ./services/collector/cmd/...

FROM debian:12-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /usr/local/bin/
USER nobody
