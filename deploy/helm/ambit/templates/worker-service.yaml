# Workers resolve this name to every pod. A draining pod stays listed, since its clients still need updates.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ambit.name" . }}
  labels: {{- include "ambit.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "ambit.selector" . | nindent 4 }}
  ports:
    - {name: workers, port: 7401, targetPort: workers}
    - {name: http, port: 7402, targetPort: http}
