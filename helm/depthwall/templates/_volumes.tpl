{{/* The chart's own volumes, as a YAML list of name, path, source and `writable`. Takes (list $ MEMBER). */}}
{{- define "depthwall.volumes" -}}
{{- $root := first . -}}
{{- with last . -}}
- {name: tmp, path: /tmp, writable: true, source: {emptyDir: {}}}
- {name: shm, path: /dev/shm, writable: true, source: {emptyDir: {medium: Memory}}}
- {name: config, path: /etc/depthwall/config, source: {configMap: {name: {{ .id }}}}}
{{- $secrets := dict
  "key" (list (include "depthwall.keySecret" $root) "rack.key")
  "allow" (list $root.Values.keys.allowSecret "allow")
  "credentials" (list .credentialsSecret "credentials") }}
{{- range $name, $secret := $secrets }}
{{- if first $secret }}
- name: {{ $name }}
  path: /etc/depthwall/{{ $name }}
  source:
    secret:
      secretName: {{ first $secret | quote }}
      defaultMode: 288  # 0440, for the pod's fsGroup.
      items: [{key: {{ last $secret }}, path: {{ last $secret }}}]
{{- end }}
{{- end }}
{{- with .claim }}
- {name: archive, path: /var/lib/depthwall/archive, writable: true, source: {persistentVolumeClaim: {claimName: {{ quote . }}}}}
{{- end }}
{{- with .hugepages }}
- {name: hugepages, path: /dev/hugepages, writable: true, source: {emptyDir: {medium: HugePages-{{ .size }}}}}
{{- end }}
{{- with .display }}
{{- $socket := printf "/tmp/.X11-unix/X%d" (int .number) }}
- {name: x-socket, path: {{ $socket }}, source: {hostPath: {path: {{ $socket }}, type: Socket}}}
{{- with .authorityFile }}
- {name: x-authority, path: /etc/depthwall/Xauthority, source: {hostPath: {path: {{ toJson . }}, type: File}}}
{{- end }}
{{- end }}
{{- end }}
{{- end -}}
