apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "ambit.name" . }}
  labels: {{- include "ambit.labels" . | nindent 4 }}
data:
  gateway.ini: |
    {{- range $section, $settings := .Values.settings }}
    [{{ $section }}]
    {{- range $key, $value := $settings }}
    {{- /* Helm would print 2000000 as 2e+06. */}}
    {{ $key }} = {{ kindIs "string" $value | ternary $value (toJson $value) }}
    {{- end }}
    {{- end }}
  # A pod's public address follows from its number, which only the pod knows.
  start.sh: |
    set -eu
    n=${POD_NAME##*-}
    {{- with .Values.clients.addresses }}
    ip=$(echo {{ join " " . }} | cut -d ' ' -f $((n + 1)))
    {{- else }}
    ip=$NODE_IP
    {{- end }}
    case $ip in *:*) ip="[$ip]" ;; esac
    {{- if eq .Values.clients.serviceType "NodePort" }}
    port=$(({{ int .Values.clients.firstNodePort }} + n))
    {{- else }}
    port=7400
    {{- end }}
    export AMBIT_LISTEN_PUBLIC="$ip:$port"
    {{- if .Values.websocket.tlsSecret }}
    {{- $url := required "websocket.tlsSecret is set, so set websocket.url too" .Values.websocket.url }}
    export AMBIT_WEBSOCKET_URLS="{{ $url | replace "{n}" "${n}" | replace "{port}" "${port}" }}"
    {{- end }}
    exec ambit-gateway "$@"
