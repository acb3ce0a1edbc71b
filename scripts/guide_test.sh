#!/usr/bin/env bash
# The scope guide agrees with the models and the reference results.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh

SCOPEWISE=$scopewise scripts/guide --check

# A row counts only its own tests, and a weaker form that did not fail is not called safe.
jq -nrj -f scripts/guide.jq --arg page '<!-- mp -->stale<!-- end -->' --argjson sharing '[]' --argjson cost '[]' \
    --argjson least '[{"pattern": "mp", "relation": "device", "memory": "global", "source": "st.release.gpu x, 1"},
                      {"pattern": "mp", "relation": "block", "memory": "global", "source": ""}]' \
    --argjson runs '[{"tests": [
        {"name": "mp-across-global-a", "verdict": "seen", "instances": 2468000, "observed": [{"target": true, "count": 2}]},
        {"name": "mp-across-global-b", "verdict": "unseen"}, {"name": "mp-across-global-c", "verdict": "held"},
        {"name": "mp-within-global-a", "verdict": "unseen"}, {"name": "sb-across-global-a", "verdict": "held"}]}]' >"$work/out"
has out "| \`st.release.gpu\` | **1 of 2 fail**; \`mp-across-global-a\` once in 1,200,000 | 1 \`held\` |"
has out '| no failure in 1 variant | not run |'
lacks out stale

# An edge shows the result of its own test, and a control of the second grade is not called a weakened one.
jq -nrj -f scripts/guide.jq --arg page '<!-- edges --><!-- end -->' --argjson sharing '[]' --argjson least '[]' \
    --argjson cost '[]' --argjson edges '[{"calls": "one", "first": "", "name": "a", "stale": true},
        {"calls": "two", "first": "", "name": "b"}, {"calls": "three", "first": "", "name": "c"},
        {"calls": "four", "first": "", "name": ""}]' \
    --argjson runs '[{"tests": [{"name": "a", "verdict": "seen", "instances": 300, "observed": [{"target": true, "count": 10}]},
        {"name": "b", "verdict": "held", "control": {"sightings": 5120}},
        {"name": "c", "verdict": "held", "control": {"kind": "reordered", "sightings": 9}}]}]' >"$work/out"
has out "| \`one\` | **not guaranteed** | **fails** once in 30 |"
has out "| \`two\` | guaranteed | \`held\`; its weakened control failed 5,100 times |"
has out "| \`three\` | guaranteed | \`held\` at the second grade |"
has out "| \`four\` | guaranteed | not run |"

jq -nrj -f scripts/guide.jq --arg page '<!-- prices --><!-- end -->' --argjson sharing '[]' --argjson least '[]' \
    --argjson runs '[]' --argjson cost '[{"devices": [{"name": "card"}], "costs": [
        {"operation": "mutex", "order": null, "scope": "block", "placement": "global", "ns": 1234},
        {"operation": "mutex", "order": null, "scope": "block", "placement": "shared", "ns": 7.26}]}]' >"$work/out"
has out '| mutex | 7.3 | 1,200 | not run |'
