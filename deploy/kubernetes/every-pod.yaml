apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-pod
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # a service named mediawatch would set MEDIAWATCH_ variables
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: mediawatch
          image: mediawatch
          envFrom:
            - configMapRef: { name: mediawatch }
            - secretRef: { name: services }
          # The root stays writable: another kind of CPU, or a trained model, builds int8 models into the cache.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /data }
            - { name: settings, mountPath: /etc/mediawatch, readOnly: true }
      volumes:
        - name: settings
          secret: { secretName: settings }
