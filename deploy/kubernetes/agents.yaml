# Further agents. They name no `replicas`, because KEDA sets them.
apiVersion: apps/v1
kind: Deployment
metadata: { name: scan-agent }
spec:
  selector:
    matchLabels: { app: scan-agent }
  template:
    metadata:
      labels: { app: scan-agent }
    spec:
      containers:
        - { name: mediawatch, args: [agent, scan, --pulse, /tmp/pulse] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: post-agent }
spec:
  selector:
    matchLabels: { app: post-agent }
  template:
    metadata:
      labels: { app: post-agent }
    spec:
      containers:
        - { name: mediawatch, args: [agent, post, --pulse, /tmp/pulse] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: segment-agent }
spec:
  selector:
    matchLabels: { app: segment-agent }
  template:
    metadata:
      labels: { app: segment-agent }
    spec:
      containers:
        - { name: mediawatch, args: [agent, segment, --pulse, /tmp/pulse] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: webcam-agent }
spec:
  selector:
    matchLabels: { app: webcam-agent }
  template:
    metadata:
      labels: { app: webcam-agent }
    spec:
      containers:
        - { name: mediawatch, args: [agent, webcam, --pulse, /tmp/pulse] }
