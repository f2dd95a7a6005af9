# One address for your backend's calls of POST /v1/tokens. It leads to a pod that is ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ambit.name" . }}-http
  labels: {{- include "ambit.labels" . | nindent 4 }}
spec:
  selector: {{- include "ambit.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 7402, targetPort: http}
