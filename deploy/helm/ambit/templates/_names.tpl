{{/* Short enough for the longest suffix, and for the revision label of a StatefulSet's pods. */}}
{{- define "ambit.name" -}}
{{ printf "%s-gateway" .Release.Name | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- define "ambit.selector" -}}
app.kubernetes.io/name: ambit-gateway
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "ambit.labels" -}}
{{ include "ambit.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
