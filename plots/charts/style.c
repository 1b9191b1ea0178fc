#include "charts/style.h"

#include <glib.h>

static const struct {
    const char *strategy;
    hr_style style;
} strategies[] = {
    {"generational", {HR_BLUE, HR_CIRCLE, false}},
    {"semispace", {HR_SKY, HR_SQUARE, false}},
    {"mark-compact", {HR_GREEN, HR_TRIANGLE, false}},
    {"epsilon", {HR_GREY, HR_DIAMOND, false}},
    {"boehm", {HR_WINE, HR_WEDGE, true}},
    {"hotspot-serial", {HR_OLIVE, HR_OPEN_CIRCLE, true}},
    {"hotspot-parallel", {HR_ROSE, HR_OPEN_SQUARE, true}},
    {"hotspot-g1", {HR_PURPLE, HR_OPEN_TRIANGLE, true}},
    {"hotspot-zgc", {HR_INDIGO, HR_OPEN_DIAMOND, true}},

    {"glibc", {HR_VERMILION, HR_CROSS, true}},
    {"jemalloc", {HR_PINK, HR_PLUS, true}},
    {"tcmalloc", {HR_ORANGE, HR_STAR, true}},
    {"mimalloc", {HR_BLACK, HR_OPEN_PENTAGON, true}},

    {"pooled", {HR_INDIGO, HR_PENTAGON, false}},
    {"unpooled", {HR_GREY, HR_SQUARE, false}},
    {"heap-array", {HR_BLUE, HR_DIAMOND, false}},
    {"direct-cleaner", {HR_WINE, HR_TRIANGLE, false}},
    {"direct-paced", {HR_SKY, HR_WEDGE, false}},
    {"direct-explicit", {HR_TEAL, HR_CIRCLE, false}},
    {"hotspot-direct-cleaner", {HR_ROSE, HR_OPEN_TRIANGLE, true}},
    {"hotspot-direct-explicit", {HR_FOREST, HR_OPEN_CIRCLE, true}},
    {"hotspot-arena", {HR_OLIVE, HR_OPEN_SQUARE, true}},
    {"netty", {HR_PURPLE, HR_OPEN_WEDGE, true}},
};

const hr_style *hr_strategy_style(const char *strategy) {
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        if (g_strcmp0(strategies[i].strategy, strategy) == 0) {
            return &strategies[i].style;
        }
    }
    return NULL;
}

bool hr_strategy_is_peer(const char *strategy) {
    const hr_style *style = hr_strategy_style(strategy);
    return style && style->dashed;
}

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
