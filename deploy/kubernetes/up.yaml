# The console, feeds, alerts and retention, and the first agent of each kind.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: up
spec:
  replicas: 1
  strategy: { type: Recreate } # one pod at a time can mount its home
  selector:
    matchLabels: { app: up }
  template:
    metadata:
      labels: { app: up }
    spec:
      containers:
        - name: mediawatch
          args: [up]
          ports:
            - { name: console, containerPort: 8080 }
          resources:
            requests: { cpu: 2, memory: 6Gi }
          startupProbe:
            httpGet: &live { path: /health/live, port: console }
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: *live
            timeoutSeconds: 5
          livenessProbe:
            httpGet: *live
            timeoutSeconds: 5
            failureThreshold: 12
      volumes:
        - name: home
          persistentVolumeClaim: { claimName: home }
---
apiVersion: v1
kind: Service
metadata:
  name: console
spec:
  selector: { app: up }
  ports:
    - { name: http, port: 8080, targetPort: console }
