# One machine, with Kafka and Postgres in containers of their own. See docs/deploy.md.
name: mediawatch

x-mediawatch: &mediawatch
  image: mediawatch
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment:
    MEDIAWATCH_SETTINGS: /etc/mediawatch/mediawatch.toml
    MEDIAWATCH_DATABASE_URL: postgresql://mediawatch:${DATABASE_PASSWORD:?put it in deploy/.env}@postgres/mediawatch
    MEDIAWATCH_KAFKA: kafka:9092
    MEDIAWATCH_KAFKA_USERNAME: mediawatch
    MEDIAWATCH_KAFKA_PASSWORD: ${KAFKA_PASSWORD:?put it in deploy/.env}
    MEDIAWATCH_KAFKA_TLS: "false"
    MEDIAWATCH_CONSOLE__URL: ${CONSOLE_URL:-http://localhost:8080}
  configs:
    - { source: settings, target: /etc/mediawatch/mediawatch.toml }
  volumes: [home:/data]
  depends_on:
    kafka: { condition: service_healthy }
    postgres: { condition: service_healthy }

# `up` has one agent of each kind. Add more with `--scale segment=3`.
x-agent: &agent
  <<: *mediawatch
  scale: 0
  healthcheck:
    test: find /tmp/pulse -mmin -10 | grep -q .
    start_period: 5m

services:
  mediawatch:
    <<: *mediawatch
    build: { context: .., dockerfile: deploy/Dockerfile }
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: python -c "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/health/live')"
      start_period: 5m

  scan: { <<: *agent, command: [agent, scan, --pulse, /tmp/pulse] }
  post: { <<: *agent, command: [agent, post, --pulse, /tmp/pulse] }
  segment: { <<: *agent, command: [agent, segment, --pulse, /tmp/pulse] }
  webcam: { <<: *agent, command: [agent, webcam, --pulse, /tmp/pulse] }

  kafka:
    image: apache/kafka:4.2.2
    restart: unless-stopped
    stop_grace_period: 60s
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9092"]
      interval: 10s
      start_period: 2m
    environment:
      CLUSTER_ID: bWVkaWF3YXRjaC1rYWZrYQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: CLIENTS://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: CLIENTS://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENTS:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CLIENTS
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_CLIENTS_PLAIN_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="mediawatch" password="${KAFKA_PASSWORD}" user_mediawatch="${KAFKA_PASSWORD}";
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # With no replica, a message is safe only once it is on disk.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_RETENTION_MINUTES: 5256000
      # Webcam frames leave the disk soon after they expire.
      KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS: 5000

  postgres:
    image: pgvector/pgvector:pg18-trixie
    restart: unless-stopped
    stop_grace_period: 60s
    shm_size: 1gb # for building the search index
    # A failed statement or its detail can quote content, which erasure could not reach in a log.
    command: [postgres, --log_min_error_statement=panic, --log_error_verbosity=terse, --jit=off, --max_connections=300]
    environment:
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    configs:
      - { source: database, target: /docker-entrypoint-initdb.d/mediawatch.sql }
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      # Over TCP, because the server that runs the first-start script listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 10s
      start_period: 2m

configs:
  settings:
    file: mediawatch.toml
  # The owner is no superuser, and the superuser keeps no password.
  database:
    content: |
      CREATE ROLE mediawatch LOGIN CREATEROLE PASSWORD '${DATABASE_PASSWORD}';
      CREATE DATABASE mediawatch OWNER mediawatch TEMPLATE template0 LOCALE_PROVIDER builtin LOCALE 'C.UTF-8';
      ALTER ROLE postgres PASSWORD NULL;
      \connect mediawatch
      CREATE EXTENSION vector;

volumes:
  home:
  kafka:
  postgres:
