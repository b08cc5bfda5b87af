# From the repository's root: docker build -f deploy/Dockerfile -t lacre .

# The full image has the compiler that better-sqlite3 falls back on.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/lacre && install -d -o node -g node -m 700 /data

ENV NODE_ENV=production LACRE_HOST=0.0.0.0 LACRE_PORT=7420 LACRE_DATA_DIR=/data
USER node
VOLUME /data
EXPOSE 7420
HEALTHCHECK --interval=15s --timeout=10s --start-period=15s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.LACRE_PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["lacre"]
CMD ["serve"]
