{{- /* Refuses what the schema cannot see: mistakes in merged settings, and between members. It makes no object. */ -}}
{{- $claims := dict -}}
{{- $networks := dict -}}
{{- range $member := include "depthwall.members" . | fromJsonArray -}}
  {{- $config := .config | default dict -}}
  {{- $has := dict -}}
  {{- range $key, $value := $config }}{{ $_ := set $has $key (not (kindIs "invalid" $value)) }}{{ end -}}
  {{- $hasLine := get $has "line-a" -}}
  {{- $isSimulated := hasKey . "simulator" -}}
  {{- $isNode := eq .role "node" -}}

  {{- $mistakes := dict
    "needs config.line-a, config.file or a simulator" (and $isNode (not (or $isSimulated $hasLine $has.file)))
    "has a simulator, which brings its own lines; drop it, or config.line-a and config.file"
      (and $isSimulated (or $hasLine $has.file))
    "has a simulator, whose lines need the pod's own loopback; set hostNetwork: false" (and $isSimulated .hostNetwork)
    "needs simulator.skip to be less than simulator.messages"
      (and $isSimulated (ge (int64 (.simulator).skip) (int64 ((.simulator).messages | default 1000000))))
    "has a credentialsSecret, which needs config.snapshot"
      (and .credentialsSecret (not (or $has.snapshot (eq (toString .feed) "pitch") (and $isSimulated (eq .feed "itch")))))
    "has an archive, which needs lines; drop it, or config.file" (and .claim $has.file)
    "needs archive.size to go with archive.storageClass" (and (.archive).storageClass (not .claim))
    "has nothing to follow; add a venue, or give from.addresses" (and (not $isNode) (not .sources))
    "has a display, so it needs the host that its screen is on" (and .display (not .host))
    "has panels, so it needs config.size and config.panels" (and .place (not (and $has.size $has.panels)))
    "has an address, so it needs hostNetwork and a host, or sriov"
      (and .address (not (or .sriov (and .hostNetwork .host))))
    "has sriov, which needs the pod's own network; set hostNetwork: false" (and .sriov .hostNetwork)
  -}}
  {{- range $key := list "record" "screenshot" -}}
    {{- $_ := set $mistakes (printf "needs config.%s to be a whole path on a volume, as its root is read-only" $key)
      (and (get $has $key) (not (hasPrefix "/" (toString (get $config $key))))) -}}
  {{- end -}}
  {{- range $mistake, $isMade := $mistakes -}}
    {{- if $isMade }}{{ fail (printf "%s %s %s" $member.role $member.name $mistake) }}{{ end -}}
  {{- end -}}

  {{- $wants := dict (print "the name " .id) "give each venue, aggregator and wall its own name, and each panel its place" -}}
  {{- if and $isNode .host -}}
    {{- $_ := set $wants (printf "to serve %s from %s" .name .host) "a standby belongs on another host" -}}
  {{- end -}}
  {{- if and $isNode .claim -}}
    {{- $_ := set $wants (printf "to record %s in %s" .name .claim) "give the standby its own archive.existingClaim" -}}
  {{- end -}}
  {{- if and .hostNetwork .host -}}
    {{- range .ports -}}
      {{- $_ := set $wants (printf "port %d of %s" (int .) $member.host) "give one of them another portOffset" -}}
    {{- end -}}
  {{- end -}}
  {{- if .address }}{{ $_ := set $wants (print "to listen on " .dial) "give one of them another address" }}{{ end -}}
  {{- range $claim, $fix := $wants -}}
    {{- with get $claims $claim }}{{ fail (printf "%s and %s both want %s; %s" . $member.id $claim $fix) }}{{ end -}}
    {{- $_ := set $claims $claim $member.id -}}
  {{- end -}}
  {{- $_ := set $networks (ternary "host" "pod" (not (not .hostNetwork))) true -}}
{{- end -}}

{{- if and .Values.networkPolicy.enabled $networks.host $networks.pod (not .Values.networkPolicy.linkPeers) -}}
  {{- fail (print "the NetworkPolicy would cut the host-network pods off from the others; "
                  "give their hosts' addresses as an ipBlock in networkPolicy.linkPeers") -}}
{{- end -}}
