image:
  # Build deploy/container/Containerfile and push it where your cluster can pull it.
  repository: ambit
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret of yours with the entries key, worker-secret and http-token.
secret: ambit

# Ignored while autoscaling is on. An upgrade that leaves this as it is keeps the number that `kubectl scale` has set.
replicas: 3

# How long a pod must pass /readyz before it counts as ready, and an upgrade drains the next. Allow for your cluster's DNS
# cache to show the pod to the last worker, and for a load balancer to find it.
settleSeconds: 30

# How long a pod may take to answer a probe. After three missed checks of /healthz in a row it is restarted.
probeTimeoutSeconds: 5

# Pod N has a Service of its own, so that a client's packets reach the gateway that its token names.
clients:
  # NodePort: pod N is at port firstNodePort + N of its node. LoadBalancer: at port 7400 of addresses[N].
  serviceType: NodePort
  firstNodePort: 30400
  # The IP address that players dial for each pod. With NodePort it may be empty, for the IP of the pod's node.
  addresses: []
  # There is a Service for each address. Without addresses there are this many, or more if replicas or autoscaling need them.
  # That is how far `kubectl scale` can go.
  services: 16
  annotations: {}

# WebSocket is on with a tlsSecret, or with settings.websocket.behind_proxy.
websocket:
  # A Secret of type kubernetes.io/tls.
  tlsSecret: ""
  # With NodePort, browsers reach pod N at this port + N.
  firstNodePort: 30600
  # With LoadBalancer, at this port; any but 7400.
  port: 443
  origins: []
  # {n} is the pod's number and {port} its public port, as in wss://gateway-{n}.example.com:{port}
  url: ""

# Sections of the gateway's settings file, except listen and auth. Write lists as text: tiers: "60:2, 90:4".
settings:
  gateway:
    # Seconds. The pods' grace period follows from it.
    drain_timeout: 30
    # A new pod is not ready until the workers have found it, or for this many seconds. So an upgrade to pods that no worker
    # can link to stops at the first.
    ready_timeout: 86400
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
