{{/* The files that a pod starts from. */}}

{{- define "ambit.settingsFile" }}
{{- range $section, $settings := include "ambit.settings" . | fromJson }}
[{{ $section }}]
{{- range $key, $text := $settings }}
{{ $key }} = {{ $text }}
{{- end }}
{{- end }}
{{- end }}

{{/* A line for each pod that there can be: the IP that players dial, or `node` for that of the pod's node. */}}
{{- define "ambit.addresses" }}
{{- $clients := .Values.clients }}
{{- $pods := ternary .Values.autoscaling.maxReplicas (include "ambit.replicas" .) .Values.autoscaling.enabled | int }}
{{- if and (eq $clients.serviceType "NodePort") (not $clients.addresses) }}
  {{- repeat (max $pods $clients.services | int) "node\n" | trim }}
{{- else if lt (len $clients.addresses) (max $pods 1) }}
  {{- fail (printf "clients.addresses has %d entries but there can be %d pods; give one for each" (len $clients.addresses) (max $pods 1)) }}
{{- else }}
  {{- join "\n" $clients.addresses }}
{{- end }}
{{- end }}

{{/* A pod's public address follows from its number, which only the pod knows. */}}
{{- define "ambit.startScript" -}}
{{- $websocket := .Values.websocket -}}
set -eu
n=${POD_NAME##*-}
ip=$(sed -n "$((n + 1))p" /etc/ambit/config/addresses)
case $ip in
"") echo "$POD_NAME has no Service, so no player could reach it; add to clients.addresses, or raise clients.services" >&2; exit 1 ;;
node) ip=$NODE_IP ;;
esac
case $ip in *:*) ip="[$ip]" ;; esac
{{- if eq .Values.clients.serviceType "NodePort" }}
udp_port=$(({{ int .Values.clients.firstNodePort }} + n))
tcp_port=$(({{ int $websocket.firstNodePort }} + n))
{{- else }}
udp_port=7400
tcp_port={{ int $websocket.port }}
{{- end }}
export AMBIT_LISTEN_PUBLIC="$ip:$udp_port"
{{- if and $websocket.tlsSecret (not (and $websocket.url $websocket.origins)) }}
{{- fail "websocket.tlsSecret is set, so set websocket.url and websocket.origins too" }}
{{- end }}
{{- if and (include "ambit.hasWebsocket" .) (or $websocket.url (include "ambit.settings" . | fromJson | dig "websocket" "urls" "" | not)) }}
export AMBIT_WEBSOCKET_URLS="{{ $websocket.url | default "wss://${ip}:{port}" | replace "{n}" "${n}" | replace "{port}" "${tcp_port}" }}"
{{- end }}
exec ambit-gateway "$@"
{{- end }}
