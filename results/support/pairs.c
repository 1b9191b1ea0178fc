#include "support/list.h"

static hr_pair *find(const hr_pairs *pairs, const char *name) {
    return HR_FIND(hr_pair, pair, pairs, g_str_equal(pair->name, name));
}

static void take(hr_pairs *pairs, const char *name, char *value) {
    hr_pair *pair = find(pairs, name);
    if (pair) {
        g_free(pair->value);
        pair->value = value;
        return;
    }
    pairs->items = g_renew(hr_pair, pairs->items, pairs->count + 1);
    pairs->items[pairs->count++] = (hr_pair){g_strdup(name), value};
}

void hr_pairs_set(hr_pairs *pairs, const char *name, const char *value) {
    take(pairs, name, g_strdup(value ? value : ""));
}

void hr_pairs_printf(hr_pairs *pairs, const char *name, const char *format, ...) {
    take(pairs, name, HR_FORMATTED(format));
}

void hr_pairs_remove(hr_pairs *pairs, const char *name) {
    hr_pair *pair = find(pairs, name);
    if (pair) {
        g_free(pair->name);
        g_free(pair->value);
        memmove(pair, pair + 1, (size_t)(pairs->items + --pairs->count - pair) * sizeof *pair);
    }
}

void hr_pairs_set_all(hr_pairs *pairs, const hr_pairs *more) {
    for (size_t i = 0; i < more->count; i++) {
        hr_pairs_set(pairs, more->items[i].name, more->items[i].value);
    }
}

const char *hr_pairs_get(const hr_pairs *pairs, const char *name) {
    const hr_pair *pair = find(pairs, name);
    return pair ? pair->value : NULL;
}

char *hr_pairs_text(const hr_pairs *pairs) {
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < pairs->count; i++) {
        g_string_append_printf(out, "%s%s=%s", i ? " " : "", pairs->items[i].name,
                               pairs->items[i].value);
    }
    return g_string_free(out, FALSE);
}

void hr_pairs_clear(hr_pairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        g_free(pairs->items[i].name);
        g_free(pairs->items[i].value);
    }
    g_free(pairs->items);
    *pairs = (hr_pairs){0};
}
