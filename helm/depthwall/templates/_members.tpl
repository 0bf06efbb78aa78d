{{/*
A member is one process: a node, a standby, an aggregator, a wall or a panel. This gives them all as a JSON list.
Each has its merged settings, and:
  role     node, aggregator or wall
  name     of its entry in the values
  id       the name of its Deployment, Service and ConfigMap
  group    shared by members that stand in for each other
  ports    listen, ucx and metrics, as bound
  dial     where others reach its --listen
  sources  its --from
  peers    its --peer
  claim    the PersistentVolumeClaim of its archive, if it has one
*/}}
{{- define "depthwall.members" -}}
  {{- $defaults := .Values.defaults -}}
  {{- $members := list -}}

  {{- range $venue := .Values.venues -}}
    {{- $label := include "depthwall.venueLabel" .name -}}
    {{- $simulated := ternary $defaults.simulated dict (hasKey . "simulator") -}}
    {{- $identity := dict "role" "node" "id" (print "node-" $label) "group" (print "node-" $label) -}}
    {{- $members = append $members (list $defaults.node $simulated . $identity) -}}
    {{- range $index, $standby := .standbys -}}
      {{- $id := dict "id" (printf "standby%d-%s" (add1 $index) $label) -}}
      {{- $members = append $members (list $defaults.node $simulated (omit $venue "host" "address") . $identity $id) -}}
    {{- end -}}
  {{- end -}}

  {{- range .Values.aggregators -}}
    {{- $identity := dict "role" "aggregator" "id" (print "aggregator-" .name) "group" "aggregators" -}}
    {{- $members = append $members (list $defaults.aggregator . $identity) -}}
  {{- end -}}

  {{- range $wall := .Values.walls -}}
    {{- $group := print "wall-" .name -}}
    {{- range .panels | default (list dict) -}}
      {{- $id := list $group (.place | default "" | replace "," "x") | compact | join "-" -}}
      {{- $members = append $members (list $defaults.wall $wall . (dict "role" "wall" "id" $id "group" $group)) -}}
    {{- end -}}
  {{- end -}}

  {{- $merged := list -}}
  {{- range $members -}}
    {{- $member := deepCopy $defaults.all -}}
    {{- range compact . }}{{ $member = mergeOverwrite $member (deepCopy .) }}{{ end -}}
    {{- include "depthwall.setAddresses" (list $ $member) -}}
    {{- if or ($member.archive).size ($member.archive).existingClaim -}}
      {{- $_ := set $member "claim" ($member.archive.existingClaim | default (print $member.id "-archive")) -}}
    {{- end -}}
    {{- $merged = append $merged $member -}}
  {{- end -}}
  {{- range $merged }}{{ include "depthwall.setLinks" (list . $merged) }}{{ end -}}
  {{- toJson $merged -}}
{{- end -}}

{{- define "depthwall.setAddresses" -}}
  {{- $member := last . -}}
  {{- $_ := set $member "id" (printf "%s-%s" (include "depthwall.prefix" (first .)) $member.id) -}}
  {{- $usual := get (dict "node" (list 7001 9101) "aggregator" (list 7000 9110) "wall" (list 7010 9120)) $member.role -}}
  {{- $listen := add (first $usual) $member.portOffset -}}
  {{- $ports := dict "listen" $listen "ucx" (add $listen 100) "metrics" (add (last $usual) $member.portOffset) -}}
  {{- $_ = set $member "ports" $ports -}}
  {{- $_ = set $member "dial" (printf "%s:%d" ($member.address | default $member.id) $listen) -}}
{{- end -}}

{{- define "depthwall.setLinks" -}}
  {{- $member := first . -}}
  {{- $dials := dict "node" dict "aggregator" dict "wall" dict -}}
  {{- range without (last .) $member -}}
    {{- $named := get $dials .role -}}
    {{- $_ := set $named .name (append (get $named .name | default list) .dial) -}}
  {{- end -}}

  {{- $from := $member.from -}}
  {{- if and (not $from) (ne $member.role "node") -}}
    {{- $from = dict "venues" (keys $dials.node | sortAlpha) -}}
    {{- if and (eq $member.role "wall") $dials.aggregator -}}
      {{- $from = dict "aggregators" (keys $dials.aggregator | sortAlpha) -}}
    {{- end -}}
  {{- end -}}
  {{- if gt (len (($from).venues | default list)) 16 -}}
    {{- fail (printf "%s %s would follow over 16 venues; choose some in from.venues" $member.role $member.name) -}}
  {{- end -}}
  {{- $sources := list -}}
  {{- range $list, $role := dict "venues" "node" "aggregators" "aggregator" -}}
    {{- range get ($from | default dict) $list | default list -}}
      {{- if not (hasKey (get $dials $role) .) -}}
        {{- fail (printf "%s %s: from.%s names %q, and there is no such other %s" $member.role $member.name $list . $role) -}}
      {{- end -}}
      {{- $sources = concat $sources (get (get $dials $role) .) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $member "sources" (concat $sources (($from).addresses | default list)) -}}
  {{- if $member.place }}{{ $_ = set $member "peers" (get $dials.wall $member.name | default list) }}{{ end -}}
{{- end -}}
