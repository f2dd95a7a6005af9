{{/*
What the release is running now, and what follows from that. `helm template` and a first install find nothing running.
*/}}

{{/*
The StatefulSet's replicas, or nothing to leave them to the autoscaler. What runs stays, unless the value `replicas`
has changed: Kubernetes takes a count that is removed for 1, and Helm 4 will not change one that somebody else has set.
*/}}
{{- define "ambit.replicas" }}
{{- $live := lookup "apps/v1" "StatefulSet" .Release.Namespace (include "ambit.name" .) }}
{{- $asked := include "ambit.askedReplicas" . }}
{{- if not $live }}
  {{- if not .Values.autoscaling.enabled }}{{ $asked }}{{ end }}
{{- else if or .Values.autoscaling.enabled (eq $asked (dig "metadata" "annotations" "ambit/replicas" "" $live)) }}
  {{- $live.spec.replicas }}
{{- else }}
  {{- $isApplied := false }}
  {{- $other := "" }}
  {{- range $live.metadata.managedFields }}
    {{- if eq .manager "helm" }}
      {{- $isApplied = or $isApplied (eq .operation "Apply") }}
    {{- else if hasKey (dig "fieldsV1" "f:spec" dict .) "f:replicas" }}
      {{- $other = .manager }}
    {{- end }}
  {{- end }}
  {{- if and $isApplied $other (ne $asked (toString $live.spec.replicas)) }}
    {{- fail (printf "replicas is %s, but %s has set %v, which Helm 4 will not overwrite; first run `kubectl scale statefulset %s --replicas=%s`, or set replicas to %v" $asked $other $live.spec.replicas $live.metadata.name $asked $live.spec.replicas) }}
  {{- end }}
  {{- $asked }}
{{- end }}
{{- end }}

{{- define "ambit.askedReplicas" }}
{{- ternary "auto" (int .Values.replicas) .Values.autoscaling.enabled }}
{{- end }}

{{/* One more than the highest number of a pod that runs, drains or is about to start. */}}
{{- define "ambit.podsInUse" }}
{{- $name := include "ambit.name" . }}
{{- $count := lookup "apps/v1" "StatefulSet" .Release.Namespace $name | dig "spec" "replicas" 0 }}
{{- range (lookup "v1" "Pod" .Release.Namespace "").items }}
  {{- $number := trimPrefix (print $name "-") .metadata.name }}
  {{- if and (ne $number .metadata.name) (regexMatch "^[0-9]+$" $number) }}{{ $count = max $count (atoi $number | add1) }}{{ end }}
{{- end }}
{{- $count }}
{{- end }}

{{/* The last revision that changed the address of a pod in use. Such a change restarts the pods, and a new address does not. */}}
{{- define "ambit.addressRevision" }}
{{- $name := include "ambit.name" . }}
{{- $live := lookup "apps/v1" "StatefulSet" .Release.Namespace $name }}
{{- $revision := dig "spec" "template" "metadata" "annotations" "ambit/address-revision" "1" $live }}
{{- $before := lookup "v1" "ConfigMap" .Release.Namespace $name | dig "data" "addresses" "" | trim | splitList "\n" }}
{{- $after := include "ambit.addresses" . | splitList "\n" }}
{{- range $n := min (include "ambit.podsInUse" .) (len $before) (len $after) | int | until }}
  {{- if ne (index $before $n) (index $after $n) }}{{ $revision = $.Release.Revision }}{{ end }}
{{- end }}
{{- $revision }}
{{- end }}

{{/* How players get through a Service, in words. Takes its spec. A TCP port may come and go, so that is left out. */}}
{{- define "ambit.route" }}
{{- if eq .type "LoadBalancer" }}the load balancer {{ .loadBalancerIP }}
{{- else }}
  {{- range .ports }}{{ if eq .protocol "UDP" }}node port {{ .nodePort }}{{ end }}{{ end }}
{{- end }}
{{- end }}

{{/*
Refuses a pod's new Service if it would cut players off, or if the API server would refuse it halfway through the upgrade.
Takes its name, its new spec, whether the pod is in use, and the namespace's Services.
*/}}
{{- define "ambit.checkService" }}
{{- $wayOut := "see \"Moving to other ports or addresses\" in docs/deploying.md" }}
{{- $new := .spec }}
{{- range $service := .services }}
  {{- $old := $service.spec }}
  {{- $isOwn := eq $service.metadata.name $.name }}
  {{- if and $isOwn $.isInUse }}
    {{- if ne (include "ambit.route" $old) (include "ambit.route" $new) }}
      {{- fail (printf "players reach %s at %s, and these values of clients would cut them off by moving it to %s; %s" $.name (include "ambit.route" $old) (include "ambit.route" $new) $wayOut) }}
    {{- else if and (eq $old.externalTrafficPolicy "Cluster") (eq $new.externalTrafficPolicy "Local") }}
      {{- fail (printf "players reach %s through any node, and emptying clients.addresses would cut them off; %s" $.name $wayOut) }}
    {{- end }}
  {{- end }}
  {{- range $oldPort := $old.ports }}
    {{- if and $isOwn (eq $oldPort.protocol "TCP") (eq (int $oldPort.port) 7400) }}
      {{- fail (printf "the Service %s is from release 0.1, and Helm 3 cannot change its ports; delete it first, as CHANGELOG.md says" $.name) }}
    {{- end }}
    {{- range $new.ports }}
      {{- if and (not $isOwn) .nodePort (eq (int .nodePort) (int $oldPort.nodePort)) }}
        {{- fail (printf "%s.firstNodePort gives %s the node port %d, which the Service %s holds; choose a range that is free" .name $.name (int .nodePort) $service.metadata.name) }}
      {{- else if and $isOwn $.isInUse (eq .protocol "TCP") (eq $oldPort.protocol "TCP") }}
        {{- $dialled := ternary "nodePort" "port" (eq $new.type "NodePort") }}
        {{- if ne (int (get . $dialled)) (int (get $oldPort $dialled)) }}
          {{- fail (printf "browsers reach %s at port %d, and these values of websocket would cut them off by moving it to %d; %s" $.name (int (get $oldPort $dialled)) (int (get . $dialled)) $wayOut) }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
