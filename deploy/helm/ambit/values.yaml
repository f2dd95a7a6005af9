image:
  # Build deploy/container/Containerfile and push it where your cluster can pull it.
  repository: ambit
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret of yours with the entries key, worker-secret and http-token.
secret: ambit

# Ignored while autoscaling is on.
replicas: 3

# Pod N has a Service of its own, so that a client's packets reach the gateway that its token names.
clients:
  # NodePort: pod N is at port firstNodePort + N of its node. LoadBalancer: at port 7400 of addresses[N].
  serviceType: NodePort
  firstNodePort: 30400
  # The IP address that players dial for each pod. With NodePort it may be empty, for the IP of the pod's node.
  addresses: []
  annotations: {}

# Browsers use the same port number, over TCP.
websocket:
  # A Secret of type kubernetes.io/tls. Without one, WebSocket is off.
  tlsSecret: ""
  origins: []
  # {n} is the pod's number and {port} its public port, as in wss://gateway-{n}.example.com:{port}
  url: ""

# Sections of the gateway's settings file. Write lists as text: tiers: "60:2, 90:4".
settings:
  gateway:
    # Seconds. The pods' grace period follows from it.
    drain_timeout: 30
    # Match resources.requests.cpu: the default is every core of the node.
    threads: 2
  log:
    format: json
  world:
    edge: 64
    radius: 120

autoscaling:
  enabled: false
  minReplicas: 3
  maxReplicas: 8
  targetCPUPercent: 60

resources:
  # No CPU limit: throttling would stall every client's tick.
  requests:
    cpu: "2"
    memory: 512Mi
  limits:
    memory: 2Gi

nodeSelector: {}
tolerations: []
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "7402"
