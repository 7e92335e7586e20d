# kubectl apply --kustomize deploy/kubernetes. It needs KEDA and two secrets: see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mediawatch

images:
  - name: mediawatch
    newName: registry.example.org/mediawatch
    newTag: 0.1.0

configMapGenerator:
  - name: mediawatch
    literals:
      - MEDIAWATCH_SETTINGS=/etc/mediawatch/mediawatch.toml
      - MEDIAWATCH_AUDIT__KEY_FILE=/etc/mediawatch/signing.key
      - MEDIAWATCH_KAFKA_MECHANISM=SCRAM-SHA-512
      - MEDIAWATCH_PARTITIONS=8
      - MEDIAWATCH_MODELS__THREADS=2

resources: [home.yaml, up.yaml, agents.yaml, scaling.yaml]

patches:
  - path: every-pod.yaml
    target: { kind: Deployment }
  - path: every-agent.yaml
    target: { kind: Deployment, name: .*-agent }
