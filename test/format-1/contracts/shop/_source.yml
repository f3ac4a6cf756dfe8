type: filesystem
endpoint: ./data
spec:
  kind: filesystem
auth:
  type: none
