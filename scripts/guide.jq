# For scripts/guide: $page, with the text between each <!-- NAME --> and <!-- end --> made afresh.

def row: "| " + join(" | ") + " |\n";
def table($head): ($head | row) + ($head | map("---") | row) + (map(row) | add);
def distinct: reduce .[] as $item ([]; if index([$item]) then . else . + [$item] end);

# Two significant digits, with commas.
def rough:
    if . < 10 then . * 10 | round / 10 | tostring
    else pow(10; (log10 | floor) - 1) as $unit | . / $unit | round * $unit | tostring
        | until(test("[0-9]{4}") | not; sub("(?<a>[0-9])(?<b>[0-9]{3})(?<c>,|$)"; "\(.a),\(.b)\(.c)"))
    end;

def sharing:
    [$sharing | (map(.placement) | distinct[]) as $placement
        | ["`\($placement)`"] + map(select(.placement == $placement).cell)]
    | table(["the semaphore is", "one warp", "one block", "one cluster", "one device", "device and host"]);

# The results for a row of $least, each with the `variant` that ends its name.
def results:
    {block: "within", cluster: "cluster", device: "across", host: "(tohost|fromhost|host)"}[.relation] as $layout
    | (if .pattern == "counter" then "atomicity-add" else .pattern end) as $shape
    | (if .relation == "warp" then "^(warp-\($shape)|\($shape)-warp)-\(.memory)-"
       else "^(host-)?\($shape)-\($layout)-\(.memory)-" end) as $start
    | [$runs[].tests[] | select(.name | test($start))] | unique_by(.name);

def target_share: ([.observed[] | select(.target).count] | add) / .instances;

def with_less:
    map(select(.verdict == "seen")) as $seen
    | (map(select(.verdict == "seen" or .verdict == "unseen")) | length) as $tried
    | if $tried == 0 then "not run"
      elif $seen == [] then "no failure in \($tried) variant\(if $tried > 1 then "s" else "" end)"
      else ($seen | max_by(target_share)) as $worst
          | "**\($seen | length) of \($tried) fail**; `\($worst.name)` once in \(1 / ($worst | target_share) | rough)"
      end;

# A reordered or split control shows less than a weakened one.
def grade: "`\(.verdict)`" + if .verdict == "held" and (.control.kind // "weakened") != "weakened" then " at the second grade" else "" end;

def with_enough:
    map(select(.verdict != "seen" and .verdict != "unseen") | grade) | group_by(.)
    | map("\(length) \(.[0])") | if . == [] then "not run" else join(", ") end;

def needed:  [.source | scan("\\b(?:ld|st|atom|fence|sem|lock|unlock)[a-z_.]*\\.(?:cta|cluster|gpu|sys)[a-z0-9.]*")] | distinct;

def code($language; $title; $text): "\n```\($language)\n// \($title)\n\($text)```\n";

def least: [.relation, .memory, (needed | map("`\(.)`") | join(", "))];

def pattern($name):
    [$least[] | select(.pattern == $name)] as $rows
    | ($rows[] | select(.relation == "device")) as $device
    | ([$rows[] | least + (results | [with_less, with_enough])]
        | table(["threads share", "memory", "the least that is guaranteed", "the H200, with less", "with enough"]))
      + "\nAcross the blocks of a device:\n"
      + code("c"; "With <scopewise/sync.h>"; $device.primitives) + code("cuda"; "In CUDA C++"; $device.cuda)
      + code("cpp"; "In HIP"; $device.hip);

# What the card did with the built-in test of that name.
def outcome($name):
    first(($runs[].tests[] | select(.name == $name)), null)
    | if . == null then "not run"
      elif .verdict == "seen" and target_share > 0.95 then "**fails** nearly always"
      elif .verdict == "seen" then "**fails** once in \(1 / target_share | rough)"
      elif .verdict == "unseen" then "no failure, and no guarantee"
      elif grade == "`held`" then "`held`; its weakened control failed \(.control.sightings | rough) times"
      else grade end;

def outcomes($names): "\n" + ([$names[] | ["`\(.)`", outcome(.)]] | table(["a test of it", "the H200"]));

def brief_pattern($name):
    [$least[] | select(.pattern == $name)]
    | (map(least) | table(["threads share", "memory", "the least that is guaranteed"]))
      + "\nAcross the blocks of a device:\n" + code("c"; "With <scopewise/sync.h>"; .[] | select(.relation == "device").primitives);

def protocol($name): code("c"; "With <scopewise/sync.h>"; $least[] | select(.pattern == $name).primitives)[1:];

def edges:
    [$ARGS.named.edges[]
     | ["`\(.calls)`" + if .first == "" then "" else ", and `b` starts with `\(.first)`" end,
        (if .stale then "**not guaranteed**" elif .assumed then "guaranteed, by an [assumption](../reference/streams.md#what-each-call-orders)"
         else "guaranteed" end), outcome(.name)]]
    | table(["the host calls", "that `b` sees what `a` wrote is", "the H200"]);

def machine:  "\(.name), driver \(.driver), \(.compiler)";

def machines:
    [$runs[].devices[] | machine] | unique
    | if . == [] then "There are no reference results yet.\n" else "The results are from: \(join("; ")).\n" end;

def price($operation; $order; $scope; $placement):
    [.costs[] | select([.operation, .order, .scope, .placement] == [$operation, $order, $scope, $placement]).ns | rough]
    | .[0] // "not run";

def prices:
    [["block", "shared"], ["block", "global"], ["cluster", "global"], ["device", "global"], ["system", "global"],
     ["system", "mapped"]] as $sites
    | if $cost == [] then "There are no reference prices yet.\n"
      else $cost[0] as $measured
          | "Nanoseconds for one thread alone, from `scopewise cost` on \($measured.devices[0] | machine).\n\n"
            + ([["store", "relaxed"], ["store", "release"], ["load", "relaxed"], ["load", "acquire"], ["add", "relaxed"],
                ["add", "acq_rel"], ["fence", "acq_rel"], ["fence", "seq_cst"], ["semaphore", null], ["mutex", null]]
               | map(. as [$operation, $order] | [map(values) | join(", ")]
                     + [$sites[] as [$scope, $placement] | $measured | price($operation; $order; $scope; $placement)])
               | table(["operation"] + ($sites | map("\(.[0]) scope, \(.[1])"))))
      end;

def section:
    if . == "sharing" then sharing elif . == "machines" then machines elif . == "prices" then prices
    elif . == "edges" then edges
    elif . == "packed" then brief_pattern(.) + outcomes(["plain-spin-broken", "vector-flag-broken", "vector-flag-fixed"])
    elif . == "ring" then brief_pattern(.) + outcomes(["indexed-slot-broken", "indexed-slot-fixed"])
    elif . == "splitk" then brief_pattern(.) + outcomes(["last-block-broken", "last-block-fixed"])
    elif . == "tma" then protocol(.) + outcomes(["mbarrier-phase-broken", "tile-refill-broken", "tile-refill-fixed"])
    elif . == "mailbox" then protocol(.) + outcomes(["remote-arrive-broken", "remote-arrive-fixed", "cluster-mailbox-broken", "cluster-mailbox-fixed"])
    else pattern(.) end;

$page | split("<!-- end -->")
| map(if test("<!-- [a-z]+ -->") then
        (split("<!-- ") | (.[1] | split(" -->")[0]) as $name | "\(.[0])<!-- \($name) -->\n\($name | section)")
      else . end)
| join("<!-- end -->")
