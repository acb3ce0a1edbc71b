# Written by scopewise. Run it with gnuplot, in this folder.
reset
set encoding utf8
unset key
width = 1056.0
height = 418.0
X(x) = x / width
Y(y) = 1 - y / height
regular = 'sans-serif,%d'
bold = 'sans-serif Bold,%d'
set label "INCOMPLETE run. FAILED: 1 violation and 2 errors in 6 tests run" at screen X(28.0), Y(34.0) left font sprintf(bold, 19) textcolor rgb '#1f2328' front noenhanced
set label "2 devices, model ptx, seed 2, 4.09G instances" at screen X(28.0), Y(59.0) left font sprintf(regular, 12) textcolor rgb '#57606a' front noenhanced
set label "memory" at screen X(224.8), Y(98.0) right font sprintf(regular, 11) textcolor rgb '#8c959f' front noenhanced
set label "threads" at screen X(224.8), Y(124.0) right font sprintf(regular, 11) textcolor rgb '#8c959f' front noenhanced
set label "scope" at screen X(224.8), Y(148.0) right font sprintf(regular, 11) textcolor rgb '#8c959f' front noenhanced
set label "global" at screen X(277.8), Y(98.0) center font sprintf(bold, 14) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(236.8), Y(109.0) to screen X(318.8), Y(111.0) fillcolor rgb '#1f2328' fillstyle solid noborder behind
set label "across blocks" at screen X(277.8), Y(124.0) center font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(236.8), Y(135.0) to screen X(318.8), Y(136.0) fillcolor rgb '#afb8c1' fillstyle solid noborder behind
set label "gpu" at screen X(277.8), Y(148.0) center font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "local" at screen X(385.8), Y(98.0) center font sprintf(bold, 14) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(344.8), Y(109.0) to screen X(426.8), Y(111.0) fillcolor rgb '#1f2328' fillstyle solid noborder behind
set label "across blocks" at screen X(385.8), Y(124.0) center font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(344.8), Y(135.0) to screen X(426.8), Y(136.0) fillcolor rgb '#afb8c1' fillstyle solid noborder behind
set label "gpu" at screen X(385.8), Y(148.0) center font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "mapped" at screen X(480.8), Y(98.0) center font sprintf(bold, 14) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(452.8), Y(109.0) to screen X(508.8), Y(111.0) fillcolor rgb '#1f2328' fillstyle solid noborder behind
set label "with host" at screen X(480.8), Y(124.0) center font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(452.8), Y(135.0) to screen X(508.8), Y(136.0) fillcolor rgb '#afb8c1' fillstyle solid noborder behind
set label "sys" at screen X(480.8), Y(148.0) center font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "host" at screen X(28.0), Y(171.0) left font sprintf(bold, 13) textcolor rgb '#1f2328' front noenhanced
set label "relaxed" at screen X(224.8), Y(171.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(236.8), Y(160.0) to screen X(318.8), Y(182.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set object rectangle from screen X(344.8), Y(160.0) to screen X(426.8), Y(182.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set object rectangle from screen X(452.8), Y(160.0) to screen X(508.8), Y(182.0) fillcolor rgb '#e9d3cb' fillstyle solid noborder behind
set label "?" at screen X(480.8), Y(171.0) center font sprintf(bold, 13) textcolor rgb '#6b2d1a' front noenhanced
set label "mp" at screen X(28.0), Y(207.0) left font sprintf(bold, 13) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(28.0), Y(188.5) to screen X(508.8), Y(189.5) fillcolor rgb '#d8dee4' fillstyle solid noborder behind
set label "release/acquire" at screen X(224.8), Y(207.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(236.8), Y(196.0) to screen X(284.8), Y(218.0) fillcolor rgb '#c4122f' fillstyle solid noborder behind
set label "✖" at screen X(260.8), Y(207.0) center font sprintf(bold, 13) textcolor rgb '#ffffff' front noenhanced
set object rectangle from screen X(284.8), Y(196.0) to screen X(318.8), Y(218.0) fillcolor rgb '#16808c' fillstyle solid noborder behind
set object rectangle from screen X(344.8), Y(196.0) to screen X(426.8), Y(218.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set object rectangle from screen X(452.8), Y(196.0) to screen X(508.8), Y(218.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set label "fence" at screen X(224.8), Y(231.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(236.8), Y(220.0) to screen X(318.8), Y(242.0) fillcolor rgb '#24292f' fillstyle solid noborder behind
set label "!" at screen X(277.8), Y(231.0) center font sprintf(bold, 13) textcolor rgb '#ffffff' front noenhanced
set object rectangle from screen X(344.8), Y(220.0) to screen X(426.8), Y(242.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set object rectangle from screen X(452.8), Y(220.0) to screen X(508.8), Y(242.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set label "semaphore" at screen X(28.0), Y(267.0) left font sprintf(bold, 13) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(28.0), Y(248.5) to screen X(508.8), Y(249.5) fillcolor rgb '#d8dee4' fillstyle solid noborder behind
set label "release/acquire" at screen X(224.8), Y(267.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(236.8), Y(256.0) to screen X(318.8), Y(278.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set object rectangle from screen X(344.8), Y(256.0) to screen X(426.8), Y(278.0) fillcolor rgb '#e6e8eb' fillstyle solid noborder behind
set label "/" at screen X(385.8), Y(267.0) center font sprintf(bold, 13) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(452.8), Y(256.0) to screen X(508.8), Y(278.0) fillcolor rgb '#f8f9fb' fillstyle solid noborder behind
set object rectangle from screen X(28.0), Y(302.0) to screen X(52.0), Y(324.0) fillcolor rgb '#c4122f' fillstyle solid noborder behind
set label "✖" at screen X(40.0), Y(313.0) center font sprintf(bold, 13) textcolor rgb '#ffffff' front noenhanced
set label "1 violation" at screen X(60.0), Y(313.0) left font sprintf(bold, 11) textcolor rgb '#1f2328' front noenhanced
set label "the device showed a state that the model forbids" at screen X(180.0), Y(313.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(28.0), Y(326.0) to screen X(52.0), Y(348.0) fillcolor rgb '#24292f' fillstyle solid noborder behind
set label "!" at screen X(40.0), Y(337.0) center font sprintf(bold, 13) textcolor rgb '#ffffff' front noenhanced
set label "2 error" at screen X(60.0), Y(337.0) left font sprintf(bold, 11) textcolor rgb '#1f2328' front noenhanced
set label "the compiler or the device failed" at screen X(180.0), Y(337.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(28.0), Y(350.0) to screen X(52.0), Y(372.0) fillcolor rgb '#e9d3cb' fillstyle solid noborder behind
set label "?" at screen X(40.0), Y(361.0) center font sprintf(bold, 13) textcolor rgb '#6b2d1a' front noenhanced
set label "2 undefined" at screen X(60.0), Y(361.0) left font sprintf(bold, 11) textcolor rgb '#1f2328' front noenhanced
set label "the model promises nothing" at screen X(180.0), Y(361.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(528.0), Y(302.0) to screen X(552.0), Y(324.0) fillcolor rgb '#16808c' fillstyle solid noborder behind
set label "✓" at screen X(540.0), Y(313.0) center font sprintf(bold, 13) textcolor rgb '#ffffff' front noenhanced
set label "1 held" at screen X(560.0), Y(313.0) left font sprintf(bold, 11) textcolor rgb '#1f2328' front noenhanced
set label "target forbidden\0073 a weaker control showed it, this did not" at screen X(680.0), Y(313.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(528.0), Y(326.0) to screen X(552.0), Y(348.0) fillcolor rgb '#e6e8eb' fillstyle solid noborder behind
set label "/" at screen X(540.0), Y(337.0) center font sprintf(bold, 13) textcolor rgb '#57606a' front noenhanced
set label "1 skipped" at screen X(560.0), Y(337.0) left font sprintf(bold, 11) textcolor rgb '#1f2328' front noenhanced
set label "could not run here: not a pass" at screen X(680.0), Y(337.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "A striped cell holds tests with different verdicts, and carries the mark of the most alarming." at screen X(28.0), Y(388.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
unset border
unset tics
set terminal svg size width, height font sprintf(regular, 12) background 'white'
set output 'overview.svg'
plot [0:1][0:1] -1
if (strstrt(GPVAL_TERMINALS, 'pngcairo')) {
    set terminal pngcairo size 2 * width, 2 * height fontscale 1.5 background 'white'
    set output 'overview.png'
    plot [0:1][0:1] -1
}
unset output
