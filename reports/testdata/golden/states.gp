# Written by scopewise. Run it with gnuplot, in this folder.
reset
set encoding utf8
unset key
width = 914.0
height = 248.0
X(x) = x / width
Y(y) = 1 - y / height
regular = 'sans-serif,%d'
bold = 'sans-serif Bold,%d'
set terminal svg size width, height font sprintf(regular, 11) noenhanced background 'white'
set output 'host-rmw-mapped-add.device1.svg'
set label "host-rmw-mapped-add" at screen X(24.0), Y(26.0) left font sprintf(bold, 16) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(24.0), Y(43.0) to screen X(148.0), Y(65.0) fillcolor rgb '#e9d3cb' fillstyle solid noborder behind
set label "? undefined" at screen X(86.0), Y(54.0) center font sprintf(bold, 12) textcolor rgb '#6b2d1a' front noenhanced
set label "P0\0047s \0140atom.relaxed.sys.add r0, count, 1\0140 is not atomic: the host thread P1 also writes count, which is in mapped …" at screen X(158.0), Y(54.0) left font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "Target: count != 2.  Model ptx, on NVIDIA H100 80GB HBM3 (cuda, sm_90, driver 590.1)" at screen X(24.0), Y(82.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(24.0), Y(109.0) to screen X(890.0), Y(133.0) fillcolor rgb '#ffebe9' fillstyle solid noborder behind
set label "count=1" at screen X(190.0), Y(121.0) right font sprintf(bold, 12) textcolor rgb '#c4122f' front noenhanced
set label "239k" at screen X(690.0), Y(121.0) right font sprintf(bold, 12) textcolor rgb '#c4122f' front noenhanced
set label "forbidden, SEEN (target)" at screen X(702.0), Y(121.0) left font sprintf(bold, 11) textcolor rgb '#c4122f' front noenhanced
set object rectangle from screen X(24.0), Y(135.0) to screen X(890.0), Y(159.0) fillcolor rgb '#e6f4f5' fillstyle solid noborder behind
set label "count=0" at screen X(190.0), Y(147.0) right font sprintf(bold, 12) textcolor rgb '#1f2328' front noenhanced
set label "0" at screen X(690.0), Y(147.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "forbidden, not seen (target)" at screen X(702.0), Y(147.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "count=2" at screen X(190.0), Y(173.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "1.42M" at screen X(690.0), Y(173.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "allowed, seen" at screen X(702.0), Y(173.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set lmargin at screen X(200)
set rmargin at screen X(640)
set tmargin at screen Y(108)
set bmargin at screen Y(186)
set logscale x
set xrange [0.1:1e7]
set yrange [3.5:0.5]
unset ytics
set border 1 linecolor rgb '#8c959f'
set grid xtics back linetype 1 linecolor rgb '#d8dee4'
set xlabel 'instances (log scale)' textcolor rgb '#57606a'
set xtics nomirror scale 0 textcolor rgb '#57606a' ('0' 0.25 0, '1' 1e0, '10' 1e1, '100' 1e2, '1k' 1e3, '10k' 1e4, '100k' 1e5, '1M' 1e6, '10M' 1e7)
# row, count, kind, colour
$states << END
1 239001 0 0xc4122f
2 0 1 0x16808c
3 1423207 2 0x57708c
END
plot -1, \
    $states using ($3 == 0 ? $2 : NaN):1:(0.25):2:($1 - 0.3):($1 + 0.3):4 with boxxyerror fillstyle pattern 1 border linewidth 2 linecolor rgb variable title 'violation', \
    $states using ($3 == 1 ? 0.25 : NaN):1:4 with points pointtype 2 pointsize 1.1 linewidth 2.5 linecolor rgb variable title 'forbidden', \
    $states using ($3 == 2 ? $2 : NaN):1:(0.25):2:($1 - 0.3):($1 + 0.3):4 with boxxyerror fillstyle solid noborder linecolor rgb variable title 'seen'
unset output
# Written by scopewise. Run it with gnuplot, in this folder.
reset
set encoding utf8
unset key
width = 914.0
height = 274.0
X(x) = x / width
Y(y) = 1 - y / height
regular = 'sans-serif,%d'
bold = 'sans-serif Bold,%d'
set terminal svg size width, height font sprintf(regular, 11) noenhanced background 'white'
set output 'mp-across-global-gpu-fence.device1.svg'
set label "mp-across-global-gpu-fence" at screen X(24.0), Y(26.0) left font sprintf(bold, 16) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(24.0), Y(43.0) to screen X(148.0), Y(65.0) fillcolor rgb '#24292f' fillstyle solid noborder behind
set label "! error" at screen X(86.0), Y(54.0) center font sprintf(bold, 12) textcolor rgb '#ffffff' front noenhanced
set label "a <fault> & its | words" at screen X(158.0), Y(54.0) left font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "Target: P1:r0 == 1 /\0134 P1:r1 == 0.  Model ptx, on NVIDIA H100 80GB HBM3 (cuda, sm_90, driver 590.1)" at screen X(24.0), Y(82.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(24.0), Y(109.0) to screen X(890.0), Y(133.0) fillcolor rgb '#e6f4f5' fillstyle solid noborder behind
set label "P1:r0=1 P1:r1=0" at screen X(190.0), Y(121.0) right font sprintf(bold, 12) textcolor rgb '#1f2328' front noenhanced
set label "0" at screen X(690.0), Y(121.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "forbidden, not seen (target)" at screen X(702.0), Y(121.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "P1:r0=0 P1:r1=1" at screen X(190.0), Y(147.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "554M" at screen X(690.0), Y(147.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "allowed, seen" at screen X(702.0), Y(147.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "P1:r0=1 P1:r1=1" at screen X(190.0), Y(173.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "505M" at screen X(690.0), Y(173.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "allowed, seen" at screen X(702.0), Y(173.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "P1:r0=0 P1:r1=0" at screen X(190.0), Y(199.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "7.54M" at screen X(690.0), Y(199.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "allowed, seen" at screen X(702.0), Y(199.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set lmargin at screen X(200)
set rmargin at screen X(640)
set tmargin at screen Y(108)
set bmargin at screen Y(212)
set logscale x
set xrange [0.1:1e9]
set yrange [4.5:0.5]
unset ytics
set border 1 linecolor rgb '#8c959f'
set grid xtics back linetype 1 linecolor rgb '#d8dee4'
set xlabel 'instances (log scale)' textcolor rgb '#57606a'
set xtics nomirror scale 0 textcolor rgb '#57606a' ('0' 0.25 0, '1' 1e0, '10' 1e1, '100' 1e2, '1k' 1e3, '10k' 1e4, '100k' 1e5, '1M' 1e6, '10M' 1e7, '100M' 1e8, '1G' 1e9)
# row, count, kind, colour
$states << END
1 0 1 0x16808c
2 553698090 2 0x57708c
3 505046545 2 0x57708c
4 7539461 2 0x57708c
END
plot -1, \
    $states using ($3 == 1 ? 0.25 : NaN):1:4 with points pointtype 2 pointsize 1.1 linewidth 2.5 linecolor rgb variable title 'forbidden', \
    $states using ($3 == 2 ? $2 : NaN):1:(0.25):2:($1 - 0.3):($1 + 0.3):4 with boxxyerror fillstyle solid noborder linecolor rgb variable title 'seen'
unset output
# Written by scopewise. Run it with gnuplot, in this folder.
reset
set encoding utf8
unset key
width = 914.0
height = 274.0
X(x) = x / width
Y(y) = 1 - y / height
regular = 'sans-serif,%d'
bold = 'sans-serif Bold,%d'
set terminal svg size width, height font sprintf(regular, 11) noenhanced background 'white'
set output 'mp-across-global-gpu-relacq.device1.svg'
set label "mp-across-global-gpu-relacq" at screen X(24.0), Y(26.0) left font sprintf(bold, 16) textcolor rgb '#1f2328' front noenhanced
set object rectangle from screen X(24.0), Y(43.0) to screen X(148.0), Y(65.0) fillcolor rgb '#c4122f' fillstyle solid noborder behind
set label "✖ violation" at screen X(86.0), Y(54.0) center font sprintf(bold, 12) textcolor rgb '#ffffff' front noenhanced
set label "forbidden state P1:r0=1 P1:r1=0 in 3 of 976M instances" at screen X(158.0), Y(54.0) left font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "Target: P1:r0 == 1 /\0134 P1:r1 == 0.  Model ptx, on NVIDIA H100 80GB HBM3 (cuda, sm_90, driver 590.1)" at screen X(24.0), Y(82.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set object rectangle from screen X(24.0), Y(109.0) to screen X(890.0), Y(133.0) fillcolor rgb '#ffebe9' fillstyle solid noborder behind
set label "P1:r0=1 P1:r1=0" at screen X(190.0), Y(121.0) right font sprintf(bold, 12) textcolor rgb '#c4122f' front noenhanced
set label "3" at screen X(690.0), Y(121.0) right font sprintf(bold, 12) textcolor rgb '#c4122f' front noenhanced
set label "forbidden, SEEN (target)" at screen X(702.0), Y(121.0) left font sprintf(bold, 11) textcolor rgb '#c4122f' front noenhanced
set label "P1:r0=1 P1:r1=1" at screen X(190.0), Y(147.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "786M" at screen X(690.0), Y(147.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "allowed, seen" at screen X(702.0), Y(147.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "P1:r0=0 P1:r1=1" at screen X(190.0), Y(173.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "165M" at screen X(690.0), Y(173.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "allowed, seen" at screen X(702.0), Y(173.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set label "P1:r0=0 P1:r1=0" at screen X(190.0), Y(199.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "24.1M" at screen X(690.0), Y(199.0) right font sprintf(regular, 12) textcolor rgb '#1f2328' front noenhanced
set label "allowed, seen" at screen X(702.0), Y(199.0) left font sprintf(regular, 11) textcolor rgb '#57606a' front noenhanced
set lmargin at screen X(200)
set rmargin at screen X(640)
set tmargin at screen Y(108)
set bmargin at screen Y(212)
set logscale x
set xrange [0.1:1e9]
set yrange [4.5:0.5]
unset ytics
set border 1 linecolor rgb '#8c959f'
set grid xtics back linetype 1 linecolor rgb '#d8dee4'
set xlabel 'instances (log scale)' textcolor rgb '#57606a'
set xtics nomirror scale 0 textcolor rgb '#57606a' ('0' 0.25 0, '1' 1e0, '10' 1e1, '100' 1e2, '1k' 1e3, '10k' 1e4, '100k' 1e5, '1M' 1e6, '10M' 1e7, '100M' 1e8, '1G' 1e9)
# row, count, kind, colour
$states << END
1 3 0 0xc4122f
2 786491989 2 0x57708c
3 165162347 2 0x57708c
4 24137856 2 0x57708c
END
plot -1, \
    $states using ($3 == 0 ? $2 : NaN):1:(0.25):2:($1 - 0.3):($1 + 0.3):4 with boxxyerror fillstyle pattern 1 border linewidth 2 linecolor rgb variable title 'violation', \
    $states using ($3 == 2 ? $2 : NaN):1:(0.25):2:($1 - 0.3):($1 + 0.3):4 with boxxyerror fillstyle solid noborder linecolor rgb variable title 'seen'
unset output
