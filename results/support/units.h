/* Numbers as text. The decimal mark is a point, since heaprig never sets LC_NUMERIC.
 * The caller frees each string. */
#ifndef HR_SUPPORT_UNITS_H
#define HR_SUPPORT_UNITS_H

#include <math.h>

/* A measured value and its interval. NAN is absent. */
typedef struct {
    double value;
    double low;
    double high;
} hr_measurement;

#define HR_BARE_VALUE(value) ((hr_measurement){(value), NAN, NAN})

/* Units that scale. Any other unit is shown as it is, after k, M or G. */
#define HR_UNIT_NS "ns"
#define HR_UNIT_BYTES "bytes"
#define HR_UNIT_BYTES_PER_SECOND "bytes/s"
#define HR_UNIT_OPERATIONS_PER_SECOND "ops/s"
#define HR_UNIT_FRACTION "fraction" /* 0 to 1, shown in percent */
#define HR_UNIT_COUNT "count"
#define HR_UNIT_RATIO "ratio" /* a value over a baseline */

typedef struct {
    double divisor;
    char unit[64];
} hr_scale;

/* The scale that suits `value`: 2.5e6 ns gives {1e6, "ms"}; 3e6 bytes gives {2^20, "MiB"}. */
hr_scale hr_unit_scale(double value, const char *unit);

/* For people, to three significant digits: "2.50 ms", "2.86 MiB", "45.0 M ops/s", "1.25×". */
char *hr_format_quantity(double value, const char *unit);

/* A ratio as a change: 1.052 gives "+5.2%", 3 gives "3.00x". */
char *hr_format_change(double ratio);

/* The same, but a change too slight for that keeps its first digit: "+0.002%". */
char *hr_format_slight_change(double ratio);

/* Two values that are read side by side. They get the digits that it takes to work out their change
 * from the texts, and counts are written in full: "48,123". One that is absent gets NULL. */
void hr_format_pair(double before, double after, const char *unit, char **before_text,
                    char **after_text);

/* For programs: the fewest digits that read back as `value`. */
char *hr_format_number(double value);

#endif
