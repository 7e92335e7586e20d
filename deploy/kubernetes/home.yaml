# The home of `up` alone: uploads on their way to the bucket, and the last checkpoint that it signed.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: home
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 100Gi }
