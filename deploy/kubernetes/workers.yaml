# One Deployment for each kind of worker. Set the brokers and the images, then: kubectl apply -f deploy/kubernetes
# They name no number of replicas, since scaling.yaml does.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: { name: headwater }
    data:
      HEADWATER_BROKERS: kafka.kafka.svc:9092

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: headwater-text }
    spec:
      selector: { matchLabels: &text { app.kubernetes.io/name: headwater, app.kubernetes.io/component: text } }
      template:
        metadata:
          labels: *text
          annotations: &scrape { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
        spec:
          automountServiceAccountToken: false
          containers:
            - &worker
              name: worker
              image: headwater:cpu
              args: [worker, filter, vocabulary]
              resources: { requests: { cpu: 500m, memory: 768Mi }, limits: { memory: 1536Mi } }
              envFrom:
                - configMapRef: { name: headwater }
                # For HEADWATER_SASL_USERNAME and HEADWATER_SASL_PASSWORD.
                - secretRef: { name: headwater, optional: true }
              ports: [{ name: metrics, containerPort: 9464 }]
              startupProbe: { httpGet: { path: /healthz, port: metrics }, periodSeconds: 2, failureThreshold: 30 }
              livenessProbe: { httpGet: { path: /healthz, port: metrics }, periodSeconds: 15, timeoutSeconds: 5 }
              readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 5, timeoutSeconds: 5 }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
                seccompProfile: { type: RuntimeDefault }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: headwater-retrieve }
    spec:
      selector: { matchLabels: &retrieve { app.kubernetes.io/name: headwater, app.kubernetes.io/component: retrieve } }
      template:
        metadata:
          labels: *retrieve
          annotations: *scrape
        spec:
          automountServiceAccountToken: false
          containers:
            - <<: *worker
              args: [worker, retrieve]
              resources: { requests: { cpu: 1, memory: 1Gi }, limits: { memory: 5Gi } }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: headwater-rerank }
    spec:
      selector: { matchLabels: &rerank { app.kubernetes.io/name: headwater, app.kubernetes.io/component: rerank } }
      template:
        metadata:
          labels: *rerank
          annotations: *scrape
        spec:
          automountServiceAccountToken: false
          containers:
            - <<: *worker
              args: [worker, rerank]
              resources: { requests: { cpu: 1, memory: 1Gi }, limits: { memory: 2Gi } }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: headwater-generate }
    spec:
      selector: { matchLabels: &generate { app.kubernetes.io/name: headwater, app.kubernetes.io/component: generate } }
      template:
        metadata:
          labels: *generate
          annotations: *scrape
        spec:
          automountServiceAccountToken: false
          tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
          containers:
            # Without a GPU, drop the image, the engine and the two GPU figures.
            - <<: *worker
              image: headwater:gpu
              args: [worker, generate, --engine, tensorflow]
              resources:
                requests: { cpu: 2, memory: 4Gi, nvidia.com/gpu: 1 }
                limits: { memory: 8Gi, nvidia.com/gpu: 1 }
