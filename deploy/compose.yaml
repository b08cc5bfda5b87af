# Reads its three secrets from deploy/.env: see docs/deploying.md.
name: lacre

services:
  lacre:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      LACRE_DATABASE_URL: postgres://lacre:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/lacre
      LACRE_ENCRYPTION_KEY: ${LACRE_ENCRYPTION_KEY:?set it in deploy/.env}
      LACRE_API_KEY: ${LACRE_API_KEY:?set it in deploy/.env}
      LACRE_PUBLIC_URL: ${LACRE_PUBLIC_URL:-}
    ports:
      - 127.0.0.1:7420:7420
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    # Longer than the maximum attempt timeout, so that a shutdown never aborts an attempt.
    stop_grace_period: 135s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: lacre
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the temporary server that initialises a new volume listens only on a Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lacre]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
