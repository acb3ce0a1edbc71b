#!/usr/bin/env bash
# shellcheck source=reports/testing.sh
. reports/testing.sh
browser=$(command -v chromium) || skip 'no chromium'
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync "--user-data-dir=$work/profile")
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)

vary run 'cards(4) | edit(held; if .device == 1 then violate | .source = hostile | .description = hostile
        | .hazards = [{kind: "race", lines: [4, 5], message: hostile}] else . end)
    | .devices[0].name = hostile | edit(seen; .name = hostile | .orders = hostile)'
sw 0 report run.json --out report --no-plots
{ cat report/index.html && echo '<script>' && cat "$library/drive.js" && echo '</script>'; } >page.html
timeout 120 "$browser" "${flags[@]}" --virtual-time-budget=5000 --dump-dom "file://$work/page.html" >dom 2>err
encoded=$(sed -n 's|.*<output>\(.*\)</output>.*|\1|p' dom)
[ -n "$encoded" ] || fail 'the page, or the script that drives it, threw an exception'
printf '%b' "${encoded//%/\\x}" >out

json out '.title == "scopewise: FAILED: 1 violation in 432 tests run" and .injected == 0 and .devices == 4'
json out '.start == "432 of 432" and .rows == 200 and .more == 400'
json out '.first == "mp-rel-acq-gpu-global-device" and (.spread | contains("on 1 of 4 devices"))'
json out '.held == "47 of 432" and .search == "36 of 432"'
json out '.cell == ["sb-rel-acq-sys-global-device"] and (.address | contains("scope=sys"))'
json out '.states == ["violation target: P1:r0=1 P1:r1=0 3", "seen: P1:r0=0 P1:r1=0 700,000,000",
    "seen: P1:r0=1 P1:r1=1 2,000", "unseen: P1:r0=0 P1:r1=1 0"]'
json out '.detail | contains("<img src=x") and contains("Why the model says so.") and contains("200,000 sightings")'
json out '.detail | contains("race, lines 4, 5: ../")'
