/* Quantities as people type them. Each parser takes the whole of `text`, refuses a negative or
 * overflowing value, and on failure sets a bad-input error that has the cause and the cure but no
 * place: add one with hr_yaml_locate or g_prefix_error. */
#ifndef HR_SUPPORT_QUANTITY_H
#define HR_SUPPORT_QUANTITY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Kubernetes CPU: `2`, `0.5`, `500m`; rounds up to 1m, as Kubernetes does. */
bool hr_parse_millicores(const char *text, uint64_t *millicores, GError **error);

/* Kubernetes memory: `256Mi`, `1.5Gi`, `100M`, `129e6`, `4096`, `1288490188800m`; rounds up to a
 * byte. `256m` would be a quarter of a byte, so thousandths that come to less than
 * HR_LEAST_MILLIBYTE_SIZE are an error, which asks whether `256Mi` was meant. */
enum { HR_LEAST_MILLIBYTE_SIZE = 1 << 20 };
bool hr_parse_bytes(const char *text, uint64_t *bytes, GError **error);
/* The same without that exception, for what Kubernetes has accepted. */
bool hr_parse_any_bytes(const char *text, uint64_t *bytes, GError **error);

/* A number and one of ns, us, µs, ms, s, m (or min), h: `60s`, `1.5ms`. */
bool hr_parse_duration(const char *text, uint64_t *ns, GError **error);
/* The same, without rounding up to a whole ns. */
bool hr_parse_exact_duration(const char *text, double *ns, GError **error);

/* `3%` gives 0.03. The sign is required, since a bare `3` or `0.03` is ambiguous. */
bool hr_parse_percentage(const char *text, double *fraction, GError **error);

/* A multiple: `3x`, `1.2x`. */
bool hr_parse_multiple(const char *text, double *factor, GError **error);

/* A whole number from `minimum` to `maximum`. */
bool hr_parse_count(const char *text, uint64_t minimum, uint64_t maximum, uint64_t *count,
                    GError **error);

#endif
