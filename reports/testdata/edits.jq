def held: "mp-rel-acq-gpu-global-device";
def seen: "mp-relaxed-gpu-global-device";
def edit($name; change): (.tests[] | select(.name == $name)) |= change;
def violate: .verdict = "violation" | .instances += 3
  | .observed += [{state: {"P1:r0": 1, "P1:r1": 0}, count: 3, allowed: false, target: true}];
def unexercise: .verdict = "unexercised" | .control = null;
def targets($count): (.observed[] | select(.target) | .count) = $count | .sightings = ($count / 25 | ceil)
  | .observed |= map(select(.count > 0)) | if $count == 0 then .verdict = "unseen" else . end;
def card($n): .devices[0] += {host: "node\($n)", uuid: "GPU-\($n)"};
def shard($i; $n): .run += {shard: $i, shards: $n} | .tests |= map(select(.index % $n == $i));
def cards($count): .devices = [range(1; $count + 1) as $n | card($n).devices[0]]
  | .tests = [range($count) as $n | .tests[] | .device = $n];
def grow($count): (.tests | length) as $size | .run.tests = $count
  | .tests = [range($count) as $i | .tests[$i % $size] | .name += "-\($i)" | .hash += "-\($i)" | .index = $i];
def hostile: "../../a\"b'c`touch pwned`$(touch pwned)*/</script><script>document.title='pwned'</script><!--"
  + "<img src=x onerror=alert(1)>|]]>&#x1;{{script}} @x \\U+0001 \\n {/Symbol a}_b^c & %s%n\nsystem('touch pwned')\u001b[2J\uffff é";
