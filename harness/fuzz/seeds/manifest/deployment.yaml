kind: ConfigMap
metadata: {name: jvm}
data: {OPTIONS: -Xms64m -XX:ActiveProcessorCount=2}
---
kind: Deployment
metadata: {name: shop}
spec:
  template:
    spec:
      initContainers: [{name: first, command: [sh, -c, "java -Xmx1g -jar a.jar"]}]
      containers:
        - name: app
          command: [java, $(FLAGS), -XX:+UseG1GC, -jar, app.jar]
          env:
            - {name: FLAGS, value: -XX:MaxDirectMemorySize=64m}
            - {name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=75.0 -Dreactor.netty.ioWorkerCount=4"}
            - {name: JAVA_OPTS, valueFrom: {configMapKeyRef: {name: jvm, key: OPTIONS}}}
          resources:
            requests: {cpu: 1001m, memory: 1Gi}
            limits: {cpu: 2, memory: 2Gi}
