#include "charts/style.h"

#include <glib.h>

hr_style hr_numbered_style(size_t number) {
    /* The lengths have no common factor, so a pair repeats only after 72 series. */
    static const unsigned colours[] = {HR_BLUE,   HR_VERMILION, HR_GREEN, HR_PINK,
                                       HR_ORANGE, HR_SKY,       HR_BLACK, HR_OLIVE};
    static const hr_marker markers[] = {HR_CIRCLE,      HR_SQUARE,        HR_TRIANGLE,
                                        HR_DIAMOND,     HR_WEDGE,         HR_OPEN_CIRCLE,
                                        HR_OPEN_SQUARE, HR_OPEN_TRIANGLE, HR_CROSS};
    return (hr_style){colours[number % G_N_ELEMENTS(colours)],
                      markers[number % G_N_ELEMENTS(markers)], false};
}
