apiVersion: 1
providers:
  - name: cimut
    folder: cimut
    type: file
    allowUiUpdates: false
    options:
      path: /etc/grafana/dashboards
