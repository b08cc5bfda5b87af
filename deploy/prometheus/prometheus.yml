rule_files: [alerts.yml]

scrape_configs:
  - job_name: lacre
    scrape_interval: 15s
    authorization:
      credentials_file: lacre.key
    static_configs:
      - targets: ["127.0.0.1:7420"]
