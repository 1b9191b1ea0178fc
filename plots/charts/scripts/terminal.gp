# The same proportions in each file format. PNG has twice the pixels, for print.
set encoding utf8
if (file_format eq "svg") {
    set terminal svg size width, height dynamic font "sans-serif,12" noenhanced background "white"
    marker_size = 0.9
}
if (file_format eq "png") {
    set terminal pngcairo size 2 * width, 2 * height font "sans-serif,12" noenhanced \
        fontscale 1.5 linewidth 2 dashlength 0.5 background "white"
    marker_size = 2.6
}
if (file_format eq "pdf") {
    set terminal pdfcairo size width / 96.0, height / 96.0 font "sans-serif,12" noenhanced \
        fontscale 0.5625 linewidth 1.5 background "white"
    marker_size = 0.8
}
set output output_file
