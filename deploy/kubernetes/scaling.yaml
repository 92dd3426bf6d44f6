# KEDA scales each Deployment on its groups' lag. Workers commit past transaction markers, so an idle group's lag is
# 0 and needs no allowance; excludePersistentLag stays off, since it would hide a stalled partition.
# The version is the protocol that KEDA speaks: its default is older than any that Kafka 4 accepts.
apiVersion: v1
kind: List
items:
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: headwater-text }
    spec:
      scaleTargetRef: { name: headwater-text }
      minReplicaCount: 1
      maxReplicaCount: 4
      triggers:
        - type: kafka
          metadata: &live
            bootstrapServersFromEnv: HEADWATER_BROKERS
            offsetResetPolicy: earliest
            version: 3.6.0
            lagThreshold: '200'
            consumerGroup: headwater.filter
            topic: headwater.posts
        - type: kafka
          metadata: &bulk
            bootstrapServersFromEnv: HEADWATER_BROKERS
            offsetResetPolicy: earliest
            version: 3.6.0
            lagThreshold: '20000'
            consumerGroup: headwater.filter.bulk
            topic: headwater.posts.bulk
        - type: kafka
          metadata: { <<: *live, consumerGroup: headwater.vocabulary, topic: headwater.vocabulary }
        - type: kafka
          metadata: { <<: *bulk, consumerGroup: headwater.vocabulary.bulk, topic: headwater.vocabulary.bulk }

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: headwater-retrieve }
    spec:
      scaleTargetRef: { name: headwater-retrieve }
      minReplicaCount: 1
      maxReplicaCount: 12
      triggers:
        - type: kafka
          metadata: { <<: *live, consumerGroup: headwater.retrieve, topic: headwater.retrieve }
        - type: kafka
          metadata: { <<: *bulk, consumerGroup: headwater.retrieve.bulk, topic: headwater.retrieve.bulk }

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: headwater-rerank }
    spec:
      scaleTargetRef: { name: headwater-rerank }
      minReplicaCount: 1
      maxReplicaCount: 12
      triggers:
        - type: kafka
          metadata: { <<: *live, consumerGroup: headwater.rerank, topic: headwater.rerank }
        - type: kafka
          metadata: { <<: *bulk, consumerGroup: headwater.rerank.bulk, topic: headwater.rerank.bulk }

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: headwater-generate }
    spec:
      scaleTargetRef: { name: headwater-generate }
      minReplicaCount: 1
      maxReplicaCount: 4
      triggers:
        - type: kafka
          metadata: { <<: *live, consumerGroup: headwater.generate, topic: headwater.generate }
        - type: kafka
          metadata: { <<: *bulk, consumerGroup: headwater.generate.bulk, topic: headwater.generate.bulk }
