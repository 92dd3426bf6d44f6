apiVersion: 1
providers:
  - { name: Headwater, type: file, options: { path: /etc/grafana/dashboards } }
