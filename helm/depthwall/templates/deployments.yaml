{{- range $member := include "depthwall.members" . | fromJsonArray }}
{{- $image := printf "%s:%s" $.Values.image.repository (.imageTag | default $.Values.image.tag | default $.Chart.AppVersion) }}
{{- $volumes := include "depthwall.volumes" (list $ .) | fromYamlArray }}
{{- /* A process follows its files, sources and schedule as they change, so only the rest restarts it. */}}
{{- $readOnce := set (omit . "sources") "config" (omit (.config | default dict) "hours" "holiday") }}
{{- $annotations := dict "checksum/config" (include "depthwall.config" (list $ $readOnce) | sha256sum) }}
{{- $networks := list }}
{{- range .sriov }}{{ $networks = append $networks .network }}{{ end }}
{{- if $networks }}{{ $_ := set $annotations "k8s.v1.cni.cncf.io/networks" (join "," $networks) }}{{ end }}
{{- $labels := dict "app.kubernetes.io/component" .role "depthwall/group" .group "depthwall/member" .id }}
{{- $labels = merge $labels (include "depthwall.releaseSelector" $ | fromYaml) (.podLabels | default dict) }}
{{- $placement := pick . "nodeSelector" "tolerations" "priorityClassName" "runtimeClassName" }}
{{- with .host }}{{ $placement = merge (dict "nodeSelector" (dict "kubernetes.io/hostname" .)) $placement }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .id }}
  labels:
    {{- include "depthwall.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ .role }}
spec:
  replicas: 1
  # A second pod could not have the first one's GPU, ports or screen, nor share its Service.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      depthwall/member: {{ .id }}
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
      annotations: {{- merge $annotations (.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext: {{- toYaml .podSecurityContext | nindent 8 }}
      affinity: {{- include "depthwall.affinity" (list $ .) | nindent 8 }}
      {{- range $key, $value := $placement }}
      {{- if $value }}{{ dict $key $value | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      {{- if .hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: {{ .role }}
          image: {{ quote $image }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          workingDir: /etc/depthwall/config
          args: {{- include "depthwall.args" . | nindent 12 }}
          env: {{- include "depthwall.env" . | nindent 12 }}
          ports:
            {{- range $name, $port := .ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}{{ if $member.hostNetwork }}, hostPort: {{ $port }}{{ end }}}
            {{- end }}
          # The metrics port opens once the tables are allocated and the GPU is set up.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- include "depthwall.resources" . | nindent 12 }}
          securityContext: {{- include "depthwall.securityContext" . | nindent 12 }}
          volumeMounts:
            {{- range $volumes }}
            - {name: {{ .name }}, mountPath: {{ .path }}, readOnly: {{ not .writable }}}
            {{- end }}
            {{- with .volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
        {{- if hasKey . "simulator" }}
        - name: simulator
          image: {{ quote $image }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: {{- include "depthwall.simulatorArgs" . | nindent 12 }}
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
          resources: {{- toYaml (.simulatorResources | default dict) | nindent 12 }}
          securityContext: {{- toYaml .securityContext | nindent 12 }}
        {{- end }}
      volumes:
        {{- range $volumes }}
        - {{ merge (dict "name" .name) .source | toJson }}
        {{- end }}
        {{- with .volumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
