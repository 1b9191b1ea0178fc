/* How a series looks. */
#ifndef HR_CHARTS_STYLE_H
#define HR_CHARTS_STYLE_H

#include "descriptors/look.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    unsigned colour;
    hr_marker marker;
    bool dashed;
} hr_style;

/* Styles for series that have no look of their own, by their order. */
hr_style hr_numbered_style(size_t number);

#endif
