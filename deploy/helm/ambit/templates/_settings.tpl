{{/*
The gateway's settings, checked against settings.json, which `ambit-gateway --reference json` writes.
*/}}

{{/* As JSON: section, then key, then text. Names are in the table's spelling, and so are flags. */}}
{{- define "ambit.settings" }}
{{- $table := .Files.Get "settings.json" | fromJson }}
{{- $sections := dict }}
{{- $spellings := dict }}
{{- range $written, $settings := .Values.settings }}
  {{- $kind := splitList "." $written | first | lower }}
  {{- $world := regexReplaceAll "^[^.]*" $written "" }}
  {{- if or (not (hasKey $table $kind)) (and $world (ne $kind "world")) }}
    {{- fail (printf "settings has no section %q; there are %s and world.NAME" $written (keys $table | sortAlpha | join ", ")) }}
  {{- end }}
  {{- if not (regexMatch "^(\\.[A-Za-z0-9_.-]{1,63})?$" $world) }}
    {{- fail (printf "settings has the section %q; name a world with 1 to 63 letters, digits and _-." $written) }}
  {{- end }}
  {{- $section := ternary "world" (print $kind $world) (eq $world ".default") }}
  {{- if or (ne $section (get $spellings (lower $section) | default $section)) (and (eq (lower $world) ".default") (ne $section "world")) }}
    {{- fail (printf "settings.%s differs from another world only in letter case; rename one" $written) }}
  {{- end }}
  {{- $_ := set $spellings (lower $section) $section }}
  {{- $rows := get $table $kind }}
  {{- $texts := get $sections $section | default dict }}
  {{- range $writtenKey, $value := $settings }}
    {{- $name := printf "settings.%s.%s" $written $writtenKey }}
    {{- $key := lower $writtenKey | replace "-" "_" }}
    {{- if not (hasKey $rows $key) }}
      {{- fail (printf "there is no setting %s; that section has %s" $name (keys $rows | sortAlpha | join ", ")) }}
    {{- else if or (has $kind (list "listen" "auth")) (has (print $kind "." $key) (list "websocket.cert_file" "websocket.key_file")) }}
      {{- fail (printf "the chart sets %s itself, from clients, secret and websocket; remove it" $name) }}
    {{- else if hasKey $texts $key }}
      {{- fail (printf "%s is also set as %s.%s; keep that spelling alone" $name $section $key) }}
    {{- end }}
    {{- $_ := set $texts $key (include "ambit.settingText" (dict "name" $name "row" (get $rows $key) "value" $value)) }}
  {{- end }}
  {{- $_ := set $sections $section $texts }}
{{- end }}
{{- range $section, $texts := $sections }}
  {{- if hasPrefix "world" $section }}
    {{- $defaults := dict "radius" $table.world.radius.default "max_radius" $table.world.max_radius.default }}
    {{- $world := merge (dict) $texts ($sections.world | default dict) $defaults }}
    {{- if gt (float64 $world.radius) (float64 $world.max_radius) }}
      {{- fail (printf "settings.%s.radius is %s but its max_radius is %s; lower the first or raise the second" $section $world.radius $world.max_radius) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toJson $sections }}
{{- end }}

{{/* One value as the settings file has it. Takes its name, its row of the table, and the value. */}}
{{- define "ambit.settingText" }}
{{- $row := .row }}
{{- /* Helm would print 2000000 as 2e+06. */}}
{{- $text := kindIs "string" .value | ternary (toString .value) (toJson .value) | trim }}
{{- /* YAML reads a bare `off` as false. */}}
{{- if and (kindIs "bool" .value) (ne $row.type "flag") }}{{ $text = ternary "on" "off" .value }}{{ end }}
{{- $items := regexFindAll "[^, ]+" $text -1 }}
{{- $number := "[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]+)?" }}
{{- $pattern := "" }}
{{- $form := "" }}
{{- if eq $row.type "flag" }}
  {{- $pattern = "(?i)true|yes|on|1|false|no|off|0" }}{{ $form = "true or false" }}
{{- else if eq $row.type "choice" }}
  {{- $pattern = print "(?i)" (join "|" $row.choices) }}{{ $form = print "one of " (join ", " $row.choices) }}
{{- else if eq $row.type "whole" }}
  {{- $pattern = "[+-]?[0-9]+" }}{{ $form = "a whole number" }}
{{- else if eq $row.type "real" }}
  {{- $pattern = $number }}{{ $form = "a number, without a unit" }}
{{- else if eq $row.type "axes" }}
  {{- $pattern = replace "N" $number "N(( +N){2}|( *, *N){2})?" }}{{ $form = "one number, or three for x, y and z" }}
  {{- if regexMatch ",0[0-9]{2}([^0-9]|$)" $text }}{{ $pattern = "" }}{{ $form = "written without thousands separators" }}{{ end }}
{{- else if eq $row.type "tiers" }}
  {{- $pattern = replace "N" $number "(?i)none|off|(N:[0-9]+([, ]+|$))*" }}{{ $form = "written like \"60:2, 90:4\"" }}
{{- else if eq $row.type "origins" }}
  {{- $pattern = "((\\*|[a-zA-Z][\\w+.-]*://[\\w.:\\[\\]-]+)([, ]+|$))*" }}
  {{- $form = "origins like https://play.example.com, with no path or final slash" }}
{{- else if eq $row.type "urls" }}
  {{- $pattern = "(wss?://[!-+\\--~]+([, ]+|$))*" }}{{ $form = "URLs like wss://play.example.com" }}
{{- else if eq $row.type "name" }}
  {{- $pattern = "[\\w./-]{1,63}" }}{{ $form = "1 to 63 letters, digits and _-./" }}
{{- else }}
  {{- $pattern = "[^\\r\\n]*" }}{{ $form = "one line" }}
{{- end }}
{{- if not (regexMatch (printf "^(%s)$" $pattern) $text) }}
  {{- fail (printf "%s is %q but must be %s" .name $text $form) }}
{{- else if gt (len $text) 4000 }}
  {{- fail (printf "%s is longer than 4000 bytes" .name) }}
{{- end }}
{{- if has $row.type (list "whole" "real" "axes") }}
  {{- range $items }}
    {{- if or (lt (float64 .) $row.min) (gt (float64 .) $row.max) }}
      {{- fail (printf "%s is %s but must be from %.10g to %.10g" $.name $text $row.min $row.max) }}
    {{- end }}
  {{- end }}
{{- else if and (eq $row.type "tiers") (contains ":" $text) }}
  {{- $last := -1.0 }}
  {{- range $items }}
    {{- $tier := split ":" . }}
    {{- if or (gt (float64 (len $items)) $row.max_tiers) (le (float64 $tier._0) $last) (lt (float64 $tier._0) 0.0) (lt (float64 $tier._1) 1.0) (gt (float64 $tier._1) $row.max_ticks) }}
      {{- fail (printf "%s is %q but must be at most %g tiers by rising distance, each of 1 to %g ticks" $.name $text $row.max_tiers $row.max_ticks) }}
    {{- end }}
    {{- $last = float64 $tier._0 }}
  {{- end }}
{{- else if eq $row.type "flag" }}
  {{- $text = regexMatch "^(?i)(true|yes|on|1)$" $text | toString }}
{{- end }}
{{- $text }}
{{- end }}

{{/* Not empty if the pods serve WebSocket. */}}
{{- define "ambit.hasWebsocket" }}
{{- $isBehindProxy := include "ambit.settings" . | fromJson | dig "websocket" "behind_proxy" "" | eq "true" }}
{{- if or .Values.websocket.tlsSecret $isBehindProxy }}true{{ end }}
{{- end }}
