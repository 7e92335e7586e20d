# All pods share the home: the media store, trained models and the key that signs the log.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: home
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 500Gi }
