# Eight shards, each on a GPU of its own, and a Job that merges them. Set the image to one built from Containerfile,
# and provide the claim scopewise-results, which all pods must be able to write (ReadWriteMany).
#
#     kubectl apply -f kubernetes.yaml -l step=shards
#     kubectl wait --for=condition=complete --timeout=1h job/scopewise-shards
#     kubectl apply -f kubernetes.yaml -l step=merge
apiVersion: batch/v1
kind: Job
metadata:
  name: scopewise-shards
  labels: { step: shards }
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 8
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: scopewise
          # A violation (exit 1) is a result, for the merge to report: it is no reason to run the shard again.
          command: [bash, -c, '/usr/share/scopewise/cluster/job shard "$@" || [ $? = 1 ]', job]
          args: ["8", /results, --suite, full, --seconds, "600"]
          resources:
            requests: { cpu: "4", memory: 4Gi }
            limits: { nvidia.com/gpu: 1 }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: scopewise-results }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: scopewise-merge
  labels: { step: merge }
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: scopewise
          command: [/usr/share/scopewise/cluster/job, merge, "8", /results]
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: scopewise-results }
