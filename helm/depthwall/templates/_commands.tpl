{{/* The flags by which a simulator and its node meet, on the pod's loopback. Takes a member; gives JSON. */}}
{{- define "depthwall.simulatedLines" -}}
  {{- $lines := dict "line-a" "127.0.0.1:26476" "line-b" "127.0.0.1:26477" "rerequest" "127.0.0.1:26478" -}}
  {{- if eq .feed "itch" }}{{ $_ := set $lines "snapshot" "127.0.0.1:26479" }}{{ end -}}
  {{- if has .feed (list "pitch" "pillar") -}}
    {{- $_ := set $lines "line-a" "127.0.0.1:26480-26483" -}}
    {{- $_ = set $lines "line-b" "127.0.0.1:26484-26487" -}}
    {{- $_ = set $lines "repair-line" "127.0.0.1:26488-26491" -}}
    {{- $_ = set $lines (ternary "snapshot" "refresh-line" (eq .feed "pitch")) "127.0.0.1:26492-26495" -}}
  {{- end -}}
  {{- toJson $lines -}}
{{- end -}}

{{/* A member's config file. Takes (list $ MEMBER). JSON's scalars and lists are valid TOML, and keep 8000000 whole. */}}
{{- define "depthwall.config" -}}
  {{- $member := last . -}}
  {{- $config := dict "key" "/etc/depthwall/key/rack.key" "ucx-port" $member.ports.ucx -}}
  {{- $_ := set $config "backend" (ternary "cpu" "gpu" (empty $member.gpu)) -}}
  {{- if (first .).Values.keys.allowSecret }}{{ $_ = set $config "allow" "/etc/depthwall/allow/allow" }}{{ end -}}
  {{- with $member -}}
    {{- if eq .role "node" }}{{ $_ = merge $config (dict "venue" .name "feed" .feed) }}{{ end -}}
    {{- if hasKey . "simulator" }}{{ $_ = merge $config (include "depthwall.simulatedLines" . | fromJson) }}{{ end -}}
    {{- if and (hasKey . "simulator") (eq .feed "pillar") -}}
      {{- $_ = merge $config (dict "source-id" "SIM" "product-id" 11) -}}
    {{- end -}}
    {{- if .credentialsSecret }}{{ $_ = set $config "credentials" "/etc/depthwall/credentials/credentials" }}{{ end -}}
    {{- if .claim }}{{ $_ = set $config "record" "/var/lib/depthwall/archive" }}{{ end -}}
    {{- if .sources }}{{ $_ = set $config "from" .sources }}{{ end -}}
    {{- if eq .role "wall" }}{{ $_ = set $config (ternary "headless" "kiosk" (empty .display)) true }}{{ end -}}
    {{- if .place }}{{ $_ = set $config "place" .place }}{{ end -}}
    {{- if .peers }}{{ $_ = set $config "peer" .peers }}{{ end -}}
    {{- range $key, $value := .config }}{{ $_ = set $config $key $value }}{{ end -}}
  {{- end -}}
  {{- range $key, $value := $config -}}
    {{- if not (kindIs "invalid" $value) }}{{ printf "%s = %s\n" $key (toJson $value) }}{{ end -}}
  {{- end -}}
{{- end -}}

{{/*
UCX cannot work through a Service's virtual address. A process that listens on one address of its own names that in its
greeting, so only the greeting goes through the Service.
*/}}
{{- define "depthwall.args" -}}
- {{ .role }}
- --config=/etc/depthwall/config/depthwall.toml
- --listen={{ .address | default "$(POD_IP)" }}:{{ .ports.listen }}
- --metrics={{ if .hostNetwork }}$(POD_IP){{ else }}0.0.0.0{{ end }}:{{ .ports.metrics }}
{{- range .args }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "depthwall.simulatorArgs" -}}
- sim
- --feed={{ .feed }}
{{- range $flag, $value := merge (include "depthwall.simulatedLines" . | fromJson) .simulator }}
- {{ printf "--%s=%s" $flag (kindIs "string" $value | ternary $value (toJson $value)) | toJson }}
{{- end }}
{{- end -}}
