apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "ambit.name" . }}
  labels: {{- include "ambit.labels" . | nindent 4 }}
data:
  gateway.ini: | {{- include "ambit.settingsFile" . | trim | nindent 4 }}
  start.sh: | {{- include "ambit.startScript" . | nindent 4 }}
  addresses: | {{- include "ambit.addresses" . | nindent 4 }}
