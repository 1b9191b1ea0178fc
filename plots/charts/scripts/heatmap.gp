# Columns of $tiles: column, row, value, and its shade from 0 (least) to 1 (most).
# The colours darken steadily, so the map reads the same in grey.
set palette defined (0 "#f3f8fd", 0.5 "#7fb5dc", 1 "#08306b")
set cbrange [0:1]
unset colorbox
unset border
set tics scale 0
plot $tiles using 1:2:(0.49):(0.48):4 with boxxyerror fillstyle solid noborder \
    linecolor palette
