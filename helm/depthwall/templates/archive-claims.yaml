{{- range $member := include "depthwall.members" . | fromJsonArray }}
{{- if and (.archive).size (not .archive.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .claim }}
  labels: {{- include "depthwall.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep  # Neither an uninstall nor the venue's removal deletes its archive.
spec:
  accessModes: [ReadWriteOnce]
  {{- with .archive.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .archive.size }}
{{- end }}
{{- end }}
