{{- $table := .Files.Get "settings.json" | fromJson -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "ambit.name" . }}
  labels: {{- include "ambit.labels" . | nindent 4 }}
  annotations:
    ambit/replicas: {{ include "ambit.askedReplicas" . | quote }}
spec:
  serviceName: {{ include "ambit.name" . }}
  {{- with include "ambit.replicas" . }}
  replicas: {{ . }}
  {{- end }}
  # Under OrderedReady, a pod that is full or overloaded would keep new ones from starting. Updates still go one at a time.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "ambit.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ambit.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ print (include "ambit.settingsFile" .) (include "ambit.startScript" .) | sha256sum }}
        ambit/address-revision: {{ include "ambit.addressRevision" . | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      # A Service named ambit-... would put AMBIT_... variables among the gateway's settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ include "ambit.settings" . | fromJson | dig "gateway" "drain_timeout" $table.gateway.drain_timeout.default | addf 15 | ceil | int }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "ambit.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gateway
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [sh, /etc/ambit/config/start.sh, --config, /etc/ambit/config/gateway.ini]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: AMBIT_LISTEN_CLIENTS, value: ":7400"}
            - {name: AMBIT_LISTEN_WORKERS, value: ":7401"}
            - {name: AMBIT_LISTEN_HTTP, value: ":7402"}
            - {name: AMBIT_AUTH_KEY_FILE, value: /etc/ambit/secret/key}
            - {name: AMBIT_AUTH_WORKER_SECRET_FILE, value: /etc/ambit/secret/worker-secret}
            - {name: AMBIT_AUTH_HTTP_TOKEN_FILE, value: /etc/ambit/secret/http-token}
            {{- if .Values.websocket.tlsSecret }}
            - {name: AMBIT_WEBSOCKET_CERT_FILE, value: /etc/ambit/tls/tls.crt}
            - {name: AMBIT_WEBSOCKET_KEY_FILE, value: /etc/ambit/tls/tls.key}
            {{- end }}
            {{- with .Values.websocket.origins }}
            - name: AMBIT_WEBSOCKET_ORIGINS
              value: {{ include "ambit.settingText" (dict "name" "websocket.origins" "row" $table.websocket.origins "value" (join ", " .)) | quote }}
            {{- end }}
          ports:
            - {name: clients, containerPort: 7400, protocol: UDP}
            - {name: websocket, containerPort: 7400, protocol: TCP}
            - {name: workers, containerPort: 7401}
            - {name: http, containerPort: 7402}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: {{ .Values.probeTimeoutSeconds }}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: {{ .Values.probeTimeoutSeconds }}
            # In place of minReadySeconds, which an update ignores under Parallel.
            successThreshold: {{ divf .Values.settleSeconds 2 | ceil | int | add1 }}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/ambit/config, readOnly: true}
            - {name: secret, mountPath: /etc/ambit/secret, readOnly: true}
            {{- if .Values.websocket.tlsSecret }}
            - {name: tls, mountPath: /etc/ambit/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "ambit.name" . }}}
        - name: secret
          secret: {secretName: {{ quote .Values.secret }}, defaultMode: 0440}
        {{- with .Values.websocket.tlsSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}, defaultMode: 0440}
        {{- end }}
