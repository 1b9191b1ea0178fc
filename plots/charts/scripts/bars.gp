# Horizontal bars from zero. Columns of $rows: position, value, low, high, colour, marker.
set yrange [plot_bottom:plot_top]
unset ytics
set grid xtics back linestyle 100
plot $rows using 2:1:(0):2:($1 - 7):($1 + 7):5 with boxxyerror \
        fillstyle solid 0.8 noborder linecolor rgb variable, \
    $rows using (if_known($3, $2)):1:3:4 with xerrorbars \
        pointtype -1 linecolor rgb ink linewidth 1.2
