# Made-up results for the tests of reports/: `jq -n -f fixture.jq`. Nothing here was measured.
def state($a; $b): {"P1:r0": $a, "P1:r1": $b};
def row($a; $b; $count): {state: state($a; $b), count: $count, allowed: true, target: ($a == 1 and $b == 0)};
def test($family; $orders; $placement; $relation; $scope):
  "\($family)-\($orders)-\($scope)-\($placement)-\($relation)" as $name
  | ($orders != "relaxed" and ($scope != "cta" or $relation == "block")) as $forbidden
  | (if $placement == "shared" and $relation == "device" then "deadlock"
     elif $relation == "block" then (if $forbidden then "unexercised" else "unseen" end)
     elif $forbidden then "held" else "seen" end) as $verdict
  | {name: $name, hash: "hash-\($name)", source: "PTX \($name)\n{ x=0; y=0; }\n", model: "ptx",
     description: "A made-up test.", family: $family, orders: $orders, placement: $placement,
     relation: $relation, scope: $scope, question: "P1:r0 == 1 /\\ P1:r1 == 0",
     allowed: ([state(0; 0), state(0; 1), state(1; 1)] + if $forbidden then [] else [state(1; 0)] end),
     targets: (if $forbidden then [] else [3] end),
     forbidden_targets: (if $forbidden then [state(1; 0)] else [] end),
     target_allowed: ($forbidden | not), holds: ($forbidden | not), terminates: true, racy: false,
     explanation: "Why the model says so.", device: 0,
     observed: ([row(0; 0; 700000000), row(1; 1; 2000)] + if $verdict == "seen" then [row(1; 0; 5000000)] else [] end),
     timeouts: 0, filtered: 0, sightings: (if $verdict == "seen" then 200000 else 0 end), seconds: 0.25,
     verdict: $verdict, reason: (if $verdict == "deadlock" then "P0 and P1 have separate copies" else "" end),
     control: (if $verdict == "held" then {name: "relaxed", sightings: 200000} else null end), stress: {}}
  | .instances = ([.observed[].count] | add)
  | if $verdict == "deadlock" then .allowed = [] | .targets = [] | .observed = [] | .timeouts = .instances else . end;

[test("mp", "sb", "semaphore"; "fence-sc", "relaxed", "rel-acq"; "global", "shared"; "block", "device"; "cta", "gpu", "sys")]
| {schema: 1, tool: {version: "0.1.0", commit: "fixture"}, seed: 1, complete: true,
   run: {suite: "suite-1", tests: length, shard: 0, shards: 1, seconds: 30, via: "primitives", jit: false},
   devices: [{backend: "cuda", name: "Test card", arch: "sm_90", host: "node1", uuid: "GPU-1", driver: "1.0",
              compiler: "NVRTC 13.0", index: 0}],
   tests: [to_entries[] | .value + {index: .key}]}
