apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "ambit.name" . }}
  labels: {{- include "ambit.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "ambit.selector" . | nindent 6 }}
