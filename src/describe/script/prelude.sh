# Sends a request, and keeps {status, headers, cookies, body} in $answer. $bytes is curl's input.
fetch() {
  answer=$(printf %b "$bytes" | curl -q -sS -i --globoff --suppress-connect-headers --max-time 60 -H Expect: "$@" | jq -Rsc '
    split("\r\n\r\n") as $parts | ($parts[0] // "" | split("\r\n")) as $head
    | [$head[1:][] | capture("^(?<key>[^:]*): *(?<value>.*)") | .key |= ascii_downcase] as $headers
    | { status: ($head[0] // "" | split(" ")[1] // "0" | tonumber),
        headers: ($headers | from_entries),
        cookies: ([$headers[] | select(.key == "set-cookie").value | capture("^(?<key>[^=]*)=(?<value>[^;]*)")] | from_entries),
        body: ($parts[1:] | join("\r\n\r\n") | fromjson? // .) }')
  status=$(printf %s "$answer" | jq .status)
}

# send WHAT STATUS CURL_ARGUMENTS: the request got STATUS when the finding was made.
send() {
  what=$1 before=$2
  shift 2
  fetch "$@"
  bytes=
  printf '%s -> %s\n' "$what" "$status"
  [ "$status" = "$before" ] || printf '  (it was %s when the finding was made)\n' "$before"
  [ "$status" != 0 ] || [ "$before" = 0 ] || exit 2
}

# poll WHAT COUNT CURL_ARGUMENTS: adds to $events until it has COUNT of them, for 3 seconds at most.
poll() {
  what=$1 count=$2 end=$(jq -n 'now + 3')
  shift 2
  while
    fetch "$@"
    events=$(printf '%s\n%s' "${events:-[]}" "$answer" | jq -sc --arg list "$event_list" --arg id "$event_id" '
      reduce (.[1].body[$list]?[]?) as $new (.[0]; if any(.[$id] == $new[$id]) then . else . + [$new] end)')
    [ "$(printf %s "$events" | jq "length < $count and $status == 200 and now < $end")" = true ]
  do :; done
  printf '%s -> %s\n' "$what" "$status"
  [ "$status" != 0 ] || exit 2
}

# pick JSON FILTER: a value that a later request needs.
pick() {
  printf %s "$1" | jq -er "$2" || {
    printf 'cannot go on: that answer has no %s\n' "$2" >&2
    return 1
  }
}

bytes=
# Six letters from the clock, which make the world and its keys new ones.
fresh=$(jq -nr 'now as $now | [($now * 1e6 / pow(26; range(6)) | floor) % 26 + 97] | implode')
