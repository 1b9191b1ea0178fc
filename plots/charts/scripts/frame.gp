# What all charts share. Lengths are in pixels, from the panel's top left corner.
across(x) = real(x) / width
down(y) = 1 - real(panel_top + y) / height
set lmargin at screen across(plot_left)
set rmargin at screen across(plot_right)
set tmargin at screen down(plot_top)
set bmargin at screen down(plot_bottom)

ink = "#1a1a1a"
muted = "#595959"
alert = "#a12a00"
set style line 100 linecolor rgb "#e2e2e2" linewidth 1 dashtype solid
set border 3 back linecolor rgb muted
set tics out nomirror scale 0.5, 0 textcolor rgb ink
unset key
set errorbars 0.6
set pointintervalbox 0
if_known(bound, value) = bound == bound ? value : NaN
