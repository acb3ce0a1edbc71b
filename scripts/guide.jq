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
      elif $seen == [] then "no failure in \($tried) form\(if $tried > 1 then "s" else "" end)"
      else ($seen | max_by(target_share)) as $worst
          | "**\($seen | length) of \($tried) fail**; `\($worst.name)` once in \(1 / ($worst | target_share) | rough)"
      end;

def with_enough:
    map(select(.verdict != "seen" and .verdict != "unseen")) | group_by(.verdict)
    | map("\(length) `\(.[0].verdict)`") | if . == [] then "not run" else join(", ") end;

def needed: [.source | scan("\\b(?:ld|st|atom|fence|sem|lock|unlock)[a-z_.]*\\.(?:cta|cluster|gpu|sys)[a-z.]*")] | distinct;

def pattern($name):
    [$least[] | select(.pattern == $name)] as $rows
    | ($rows[] | select(.relation == "device")) as $device
    | ([$rows[] | [.relation, .memory, (needed | map("`\(.)`") | join(", ")), (results | with_less, with_enough)]]
        | table(["threads share", "memory", "the least that is guaranteed", "the H100, with less", "with enough"]))
      + "\nAcross the blocks of a device:\n"
      + ([["c", "With <scopewise/sync.h>", $device.primitives], ["cuda", "In CUDA C++", $device.cuda],
          ["cpp", "In HIP", $device.hip]] | map("\n```\(.[0])\n// \(.[1])\n\(.[2])```\n") | add);

def machine: "\(.name), driver \(.driver), \(.compiler)";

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
    else pattern(.) end;

$page | split("<!-- end -->")
| map(if test("<!-- [a-z]+ -->") then
        (split("<!-- ") | (.[1] | split(" -->")[0]) as $name | "\(.[0])<!-- \($name) -->\n\($name | section)")
      else . end)
| join("<!-- end -->")
