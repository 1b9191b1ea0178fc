# One series for each block of $series. Columns: x, y, low, high, 1 for a marker, spike's width.
# A shape is 1 for a line, 2 for a dashed line, 3 for markers alone and 4 for spikes.
set grid xtics ytics back linestyle 100
if_wide(span, value) = span > (x_high - x_low) / 400 ? value : NaN
plot for [i = 1:|shapes|] $series index (i - 1) using 1:(if_wide($6, $2)):1:($1 + $6):(0):2 \
        with boxxyerror fillstyle solid 0.5 noborder linecolor rgb colours[i], \
    for [i = 1:|shapes|] $series index (i - 1) using 1:(shapes[i] <= 2 ? $2 : NaN) with lines \
        linecolor rgb colours[i] linewidth 1.6 dashtype shapes[i], \
    for [i = 1:|shapes|] $series index (i - 1) using 1:(shapes[i] == 4 ? $2 : NaN) with impulses \
        linecolor rgb colours[i], \
    for [i = 1:|shapes|] $series index (i - 1) using 1:(if_known($3, $2)):3:4 with yerrorbars \
        pointtype -1 linecolor rgb colours[i], \
    for [i = 1:|shapes|] $series index (i - 1) using 1:($5 > 0 ? $2 : NaN) with points \
        pointtype markers[i] pointsize marker_size linecolor rgb colours[i] linewidth 1.5
