# Grafana fills in the variables from its environment.
apiVersion: 1
datasources:
  - name: cimut
    uid: cimut-influxdb
    type: influxdb
    access: proxy
    url: $INFLUX_URL
    isDefault: true
    editable: false
    jsonData:
      dbName: $INFLUX_BUCKET
      httpMode: POST
      timeInterval: 1s
      httpHeaderName1: Authorization
    secureJsonData:
      httpHeaderValue1: Token $INFLUX_TOKEN
