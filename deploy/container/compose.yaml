# One gateway. Add your workers as services here; they dial gateway:7401.
name: ambit

services:
  gateway:
    build:
      context: ../..
      dockerfile: deploy/container/Containerfile
    # An IPv6 address needs brackets before its port, and Compose cannot tell one from an IPv4 address.
    entrypoint:
      - sh
      - -c
      - |
        case $$PUBLIC_IP in \[*) ;; *:*) PUBLIC_IP="[$$PUBLIC_IP]" ;; esac
        export AMBIT_LISTEN_PUBLIC="$${AMBIT_LISTEN_PUBLIC:-$$PUBLIC_IP:7400}"
        exec ambit-gateway "$$@"
      - ambit-gateway
    environment:
      PUBLIC_IP: ${PUBLIC_IP:-127.0.0.1}
      AMBIT_LISTEN_CLIENTS: ":7400"
      AMBIT_LISTEN_WORKERS: ":7401"
      AMBIT_LISTEN_HTTP: ":7402"
      AMBIT_AUTH_KEY_FILE: /run/secrets/key
      AMBIT_AUTH_WORKER_SECRET_FILE: /run/secrets/worker-secret
      AMBIT_AUTH_HTTP_TOKEN_FILE: /run/secrets/http-token
      AMBIT_GATEWAY_DRAIN_TIMEOUT: "30"
    secrets: [key, worker-secret, http-token]
    ports:
      - 7400:7400/udp
      - 127.0.0.1:7402:7402
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/$${AMBIT_LISTEN_HTTP##*:} &&
          printf 'GET /readyz HTTP/1.0\r\nHost:localhost\r\n\r\n' >&3 && head -n 1 <&3 | grep -q ' 200'
      interval: 5s
      timeout: 3s
    stop_grace_period: 45s
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

secrets:
  key:
    file: secrets/key
  worker-secret:
    file: secrets/worker-secret
  http-token:
    file: secrets/http-token
