# A topic and its consumer group share a name. Each `lagThreshold` is messages for one more agent.
apiVersion: v1
kind: List
items:
  - apiVersion: keda.sh/v1alpha1
    kind: TriggerAuthentication
    metadata: { name: kafka }
    spec:
      secretTargetRef:
        - { parameter: username, name: services, key: MEDIAWATCH_KAFKA_USERNAME }
        - { parameter: password, name: services, key: MEDIAWATCH_KAFKA_PASSWORD }

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: scan-agent }
    spec:
      <<: &replicas
        minReplicaCount: 0 # `up` has the first agent
        maxReplicaCount: 7 # and so one of the eight partitions
        cooldownPeriod: 900
      scaleTargetRef: { name: scan-agent }
      triggers:
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: &kafka
              bootstrapServersFromEnv: MEDIAWATCH_KAFKA
              sasl: scram_sha512
              tls: enable
              version: 3.0.0 # Kafka 4 has dropped the protocol of KEDA's default, 1.0.0
              offsetResetPolicy: earliest
            topic: mediawatch.scans
            consumerGroup: mediawatch.scans
            lagThreshold: "200"
            activationLagThreshold: "200"
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.scans.again
            consumerGroup: mediawatch.scans.again
            lagThreshold: "2000"
            activationLagThreshold: "2000"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: post-agent }
    spec:
      <<: *replicas
      scaleTargetRef: { name: post-agent }
      triggers:
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.posts
            consumerGroup: mediawatch.posts
            lagThreshold: "5000"
            activationLagThreshold: "5000"
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.posts.live
            consumerGroup: mediawatch.posts.live
            lagThreshold: "500"
            activationLagThreshold: "500"
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.posts.again
            consumerGroup: mediawatch.posts.again
            lagThreshold: "50000"
            activationLagThreshold: "50000"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: segment-agent }
    spec:
      <<: *replicas
      scaleTargetRef: { name: segment-agent }
      triggers:
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.segments
            consumerGroup: mediawatch.segments
            lagThreshold: "50"
            activationLagThreshold: "50"
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.segments.live
            consumerGroup: mediawatch.segments.live
            lagThreshold: "10"
            activationLagThreshold: "10"
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.segments.again
            consumerGroup: mediawatch.segments.again
            lagThreshold: "500"
            activationLagThreshold: "500"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: webcam-agent }
    spec:
      <<: *replicas
      scaleTargetRef: { name: webcam-agent }
      triggers:
        - type: kafka
          authenticationRef: { name: kafka }
          metadata:
            <<: *kafka
            topic: mediawatch.webcam
            consumerGroup: mediawatch.webcam
            lagThreshold: "20"
            activationLagThreshold: "20"
