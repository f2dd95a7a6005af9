{{- /* A Service waits for every pod that there can be, and stays for as long as its pod is in use. */}}
{{- $clients := .Values.clients }}
{{- $isBalanced := eq $clients.serviceType "LoadBalancer" }}
{{- $hasWebsocket := include "ambit.hasWebsocket" . }}
{{- $possible := include "ambit.addresses" . | splitList "\n" | len }}
{{- $inUse := include "ambit.podsInUse" . | int }}
{{- $services := (lookup "v1" "Service" .Release.Namespace "").items }}
{{- $byName := dict }}
{{- range $services }}{{ $_ := set $byName .metadata.name . }}{{ end }}
{{- $count := max $possible $inUse | int }}
{{- $distance := max (sub $clients.firstNodePort .Values.websocket.firstNodePort) (sub .Values.websocket.firstNodePort $clients.firstNodePort) }}
{{- if and $hasWebsocket (not $isBalanced) (lt $distance $count) }}
  {{- fail (printf "clients.firstNodePort and websocket.firstNodePort are %d apart, but each needs %d ports; move one" $distance $count) }}
{{- end }}
{{- range $n := until $count }}
{{- $pod := printf "%s-%d" (include "ambit.name" $) $n }}
{{- if or (lt $n $possible) (hasKey $byName $pod) }}
  {{- /* Helm 3 tells a Service's ports apart by their numbers alone, so these two must differ. The API server then
         will not create them on one node port. */}}
  {{- $ports := list (dict "name" "clients" "protocol" "UDP" "port" 7400 "targetPort" "clients") }}
  {{- if $hasWebsocket }}
    {{- $ports = append $ports (dict "name" "websocket" "protocol" "TCP" "port" (int $.Values.websocket.port) "targetPort" "websocket") }}
  {{- end }}
  {{- /* Local keeps the player's address and saves a hop, but only the pod's own node then answers. */}}
  {{- $policy := ternary "Local" "Cluster" (or $isBalanced (not $clients.addresses)) }}
  {{- $spec := dict "type" $clients.serviceType "externalTrafficPolicy" $policy "ports" $ports }}
  {{- if not $isBalanced }}
    {{- range $ports }}{{ $_ := set . "nodePort" (add (get $.Values .name).firstNodePort $n) }}{{ end }}
  {{- else if lt $n $possible }}
    {{- $_ := set $spec "loadBalancerIP" (index $clients.addresses $n) }}
  {{- else }}
    {{- $_ := set $spec "loadBalancerIP" (get $byName $pod).spec.loadBalancerIP }}
  {{- end }}
  {{- include "ambit.checkService" (dict "name" $pod "spec" $spec "isInUse" (lt $n $inUse) "services" $services) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $pod }}
  labels: {{- include "ambit.labels" $ | nindent 4 }}
  annotations: {{ toJson $clients.annotations }}
spec:
  {{- toYaml $spec | nindent 2 }}
  # A draining pod must still hear the clients that it has not yet moved.
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ $pod }}
{{- end }}
{{- end }}
