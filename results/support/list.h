/* Loops over a list, which is a GPtrArray that holds no NULL, a GArray, an hr_pairs, or NULL for an
 * empty one. `item` is declared as a pointer to `type`: each of the pointers, or the address of
 * each element. `list` is evaluated for each item, where `item` already hides any outer name.
 *
 *     HR_EACH(const hr_cell, cell, cells) {
 *         const hr_figure *time = HR_FIND(hr_figure, each, cell->figures, each->metric == metric);
 *     }
 */
#ifndef HR_SUPPORT_LIST_H
#define HR_SUPPORT_LIST_H

#include "support/pairs.h"

#include <math.h>

static inline void *hr_pointer_at(const GPtrArray *list, size_t index) {
    return list && index < list->len ? list->pdata[index] : NULL;
}

static inline void *hr_element_at(const GArray *list, size_t index) {
    size_t size = list && index < list->len ? g_array_get_element_size((GArray *)list) : 0;
    return size ? list->data + index * size : NULL;
}

static inline void *hr_pair_at(const hr_pairs *list, size_t index) {
    return list && index < list->count ? &list->items[index] : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` make a declaration
// clang-format off
#define HR_ITEM_AT(list, index) \
    _Generic(*(list), GPtrArray: hr_pointer_at, GArray: hr_element_at, hr_pairs: hr_pair_at) \
    (list, index)
// clang-format on

/* The outer loop runs once, and only declares the index. So `break` and `continue` work. */
#define HR_EACH(type, item, list)                                                                  \
    for (size_t item##_next = 0; item##_next == 0;)                                                \
        for (type * item; (item = HR_ITEM_AT(list, item##_next++));)

/* The first item for which `condition` holds, or NULL. */
#define HR_FIND(type, item, list, condition)                                                       \
    ({                                                                                             \
        type *item##_found = NULL;                                                                 \
        HR_EACH(type, item, list) {                                                                \
            if (condition) {                                                                       \
                item##_found = item;                                                               \
                break;                                                                             \
            }                                                                                      \
        }                                                                                          \
        item##_found;                                                                              \
    })

/* Stops at the first item for which `condition` fails. */
#define HR_ALL(type, item, list, condition) (!HR_FIND(type, item, list, !(condition)))

/* The sum of `number`, which may be a condition. */
#define HR_COUNT(type, item, list, number)                                                         \
    ({                                                                                             \
        size_t item##_count = 0;                                                                   \
        HR_EACH(type, item, list) {                                                                \
            item##_count += (number);                                                              \
        }                                                                                          \
        item##_count;                                                                              \
    })

/* A GPtrArray, for the caller to free, that borrows each `value` that is not NULL. */
#define HR_MAP(type, item, list, value)                                                            \
    ({                                                                                             \
        GPtrArray *item##_values = g_ptr_array_new();                                              \
        HR_EACH(type, item, list) {                                                                \
            const void *item##_value = (value);                                                    \
            if (item##_value) {                                                                    \
                g_ptr_array_add(item##_values, (void *)item##_value);                              \
            }                                                                                      \
        }                                                                                          \
        item##_values;                                                                             \
    })

#define HR_FILTER(type, item, list, condition) HR_MAP(type, item, list, (condition) ? item : NULL)

/* The first item with the highest `score`. NULL if every score is NAN. */
#define HR_HIGHEST(type, item, list, score)                                                        \
    ({                                                                                             \
        type *item##_best = NULL;                                                                  \
        double item##_high = -INFINITY;                                                            \
        HR_EACH(type, item, list) {                                                                \
            double item##_score = (double)(score);                                                 \
            if (item##_score > item##_high) {                                                      \
                item##_high = item##_score;                                                        \
                item##_best = item;                                                                \
            }                                                                                      \
        }                                                                                          \
        item##_best;                                                                               \
    })

/* Sorts a GPtrArray by rising `key`. Equal items keep their order. */
#define HR_SORT(type, item, list, key)                                                             \
    ({                                                                                             \
        GArray *item##_keyed = g_array_new(FALSE, FALSE, sizeof(hr_keyed));                        \
        HR_EACH(type, item, list) {                                                                \
            g_array_append_vals(item##_keyed, &(hr_keyed){key, (void *)item}, 1);                  \
        }                                                                                          \
        hr_order_as(list, item##_keyed);                                                           \
    })
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    double key;
    void *item;
} hr_keyed;

/* Takes `keyed`. */
void hr_order_as(GPtrArray *list, GArray *keyed);

/* An array of items for each text that `key` gives, as they first appear. It frees the texts. */
GPtrArray *hr_group_by(const GPtrArray *list, char *(*key)(const void *item, const void *context),
                       const void *context);

/* The texts of `list` with a NULL after them, as support/text.h takes names. */
const char *const *hr_terminated(GPtrArray *list);

#endif
