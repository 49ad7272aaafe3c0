# One match for each process. docs/guides/deploying.md says how to build the image and make the secret.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tumble
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 7777
        - name: web  # the page and WebSocket on TCP, and WebRTC on UDP
          portPolicy: Dynamic
          protocol: TCPUDP
          containerPort: 7780
      health:
        initialDelaySeconds: 30  # the world loads before the first report
        periodSeconds: 5
        failureThreshold: 3
      counters:
        players:  # the server sets both numbers
          count: 0
          capacity: 64
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "7778"
        spec:
          enableServiceLinks: false  # else a Service named tumble would add TUMBLE_* variables
          terminationGracePeriodSeconds: 40  # more than TUMBLE_DRAIN
          securityContext:
            fsGroup: 10000
          containers:
            - name: tumbled
              image: tumble:0.1.0  # yours, with your game in it
              env:
                - name: TUMBLE_SERVER_ID  # the name that an allocation returns, for the backend to put in tokens
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
                - name: TUMBLE_TOKEN_KEY
                  value: /run/secrets/tumble/token.key
                - name: TUMBLE_DATA  # a pod's own files go with it, so players' data needs PostgreSQL
                  valueFrom:
                    secretKeyRef:
                      name: tumble
                      key: data-url
                - name: TUMBLE_MAX_PLAYERS
                  value: "64"
                - name: TUMBLE_THREADS
                  value: "2"
                - name: TUMBLE_DRAIN
                  value: "30"
                - name: TUMBLE_LOG_FORMAT
                  value: json
              ports:
                - name: admin
                  containerPort: 7778
              resources:  # no limit on CPU: throttling makes ticks late
                requests:
                  cpu: "1"
                  memory: 512Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - name: token-key
                  mountPath: /run/secrets/tumble
                  readOnly: true
                - name: state
                  mountPath: /var/lib/tumble
          volumes:
            - name: token-key
              secret:
                secretName: tumble
                defaultMode: 288  # 0440
            - name: state
              emptyDir: {}
