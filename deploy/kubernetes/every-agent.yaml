apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-agent
spec:
  template:
    spec:
      containers:
        - name: mediawatch
          resources:
            requests: { cpu: 2, memory: 3Gi }
          startupProbe:
            exec: &pulse
              command: [sh, -c, find /tmp/pulse -mmin -10 | grep -q .]
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            exec: *pulse
            periodSeconds: 30
            timeoutSeconds: 5
      volumes:
        - { name: home, emptyDir: {} } # only copies: of media from the bucket, and of models from Postgres
