#!/usr/bin/env bash
# What the commands really write conforms to the schema, and has no field that the schema leaves out.
schema=$PWD/reports/results.schema.json
litmus=$PWD/litmus
# shellcheck source=reports/testing.sh
. reports/testing.sh
perl -MJSON::Validator -e1 2>/dev/null || skip 'no JSON::Validator (libjson-validator-perl)'

jq 'walk(if type == "object" and has("properties") then .additionalProperties = false else . end)' "$schema" >strict
conforms() {
    perl -MJSON::Validator -MMojo::File=path -MMojo::JSON=decode_json -e '
        my ($schema, @files) = map { decode_json path($_)->slurp } @ARGV;
        my @errors = map { JSON::Validator->new->schema($schema)->validate($_) } @files;
        print STDERR "$_\n" for @errors;
        exit(@errors > 0)' strict "$@" 2>err
}

sw 0 check "$litmus/field" --json check.json
sw 0 run --backend cpu --filter 's*-across-*-gpu-rel*' --seconds 0.3 --no-plots --json run.json
sw 0 run "$litmus/gpus" "$litmus/sb/sb-across-global-gpu-scfence.litmus" --backend cpu --seconds 0.3 --no-plots --json more.json
sw 0 merge run.json --json merged.json
conforms check.json run.json more.json merged.json || fail 'real output does not conform'
for change in '.tests[0].verdict = "fine"' 'del(.tests[0].observed)' '.tests[0].instances = -1' '.tests[0].new = 1'; do
    vary wrong "$change" run
    if conforms wrong.json; then fail "the schema accepts $change"; fi
done
