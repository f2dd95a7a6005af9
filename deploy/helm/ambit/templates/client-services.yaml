{{- $clients := .Values.clients }}
{{- $pods := include "ambit.mostPods" . | int }}
{{- $balanced := eq $clients.serviceType "LoadBalancer" }}
{{- if and (or $balanced $clients.addresses) (lt (len $clients.addresses) $pods) }}
{{- fail (printf "clients.addresses has %d entries but there can be %d pods; give one for each" (len $clients.addresses) $pods) }}
{{- end }}
{{- range $n := until $pods }}
{{- $pod := printf "%s-%d" (include "ambit.name" $) $n }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $pod }}
  labels: {{- include "ambit.labels" $ | nindent 4 }}
  annotations: {{ toJson $clients.annotations }}
spec:
  type: {{ $clients.serviceType }}
  {{- if $balanced }}
  loadBalancerIP: {{ index $clients.addresses $n | quote }}
  {{- end }}
  # Local keeps the player's address and saves a hop, but only the pod's own node then answers.
  externalTrafficPolicy: {{ if or $balanced (not $clients.addresses) }}Local{{ else }}Cluster{{ end }}
  # A draining pod must still hear the clients that it has not yet moved.
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ $pod }}
  ports:
    {{- range $name, $protocol := dict "clients" "UDP" "websocket" "TCP" }}
    {{- if or (eq $name "clients") $.Values.websocket.tlsSecret }}
    - name: {{ $name }}
      protocol: {{ $protocol }}
      port: 7400
      targetPort: {{ $name }}
      {{- if not $balanced }}
      nodePort: {{ add $clients.firstNodePort $n }}
      {{- end }}
    {{- end }}
    {{- end }}
{{- end }}
