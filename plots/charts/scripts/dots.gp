# A dot and an interval for each row, where a bar would mislead: ratios and logarithmic axes.
# Columns of $rows: position, value, low, high, colour, marker.
set yrange [plot_bottom:plot_top]
unset ytics
set border 1 back linecolor rgb muted
set grid xtics back linestyle 100
plot $rows using (x_low * 1.000001):1:(x_high * 0.99999 - x_low):(0) with vectors nohead linestyle 100, \
    $rows using (if_known($3, $2)):1:3:4:5 with xerrorbars \
        pointtype -1 linecolor rgb variable linewidth 1.5, \
    $rows using 2:1:6:5 with points pointtype variable pointsize marker_size \
        linecolor rgb variable linewidth 1.5
