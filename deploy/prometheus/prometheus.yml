# For compose.yaml, whose DNS gives an address for each replica of a service.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: headwater
    dns_sd_configs:
      - { names: [text, retrieve, rerank, generate], type: A, port: 9464 }
