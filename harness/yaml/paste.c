#include "paste.h"

#include <glib.h>

/* No-break, typographic, zero-width and ideographic spaces. */
#define ODD_SPACE "[\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff]"
#define CURLY "\u2018\u2019\u201c\u201d\u201e"

#define RETYPE_SPACES "a no-break space or the like, which is no space to YAML; type it again"
#define STRAIGHTEN_QUOTES "curly quotes, which are no quotes to YAML; type straight ones"

typedef struct {
    const char *pattern; /* NULL ends a table */
    const char *advice;
    GRegex *compiled;
} flaw;

static const char *first_flaw(flaw *flaws, const char *text) {
    for (flaw *each = flaws; each->pattern; each++) {
        if (!each->compiled) {
            each->compiled = g_regex_new(each->pattern, G_REGEX_DOTALL, 0, NULL);
        }
        if (g_regex_match(each->compiled, text, 0, NULL)) {
            return each->advice;
        }
    }
    return NULL;
}

const char *hr_paste_flaw_in_line(const char *line) {
    static flaw flaws[] = {
        {"^ *(```|~~~)", "this line is not YAML; remove the Markdown fence", NULL},
        {"^[ -]*\t", "this line holds a tab; indent with spaces", NULL},
        {"^[^#]*?" ODD_SPACE, "this line holds " RETYPE_SPACES, NULL},
        {"^[^#]*?[:,[{-] *[" CURLY "]", "this line holds " STRAIGHTEN_QUOTES, NULL},
        {"^[^#]*?[:,[-] *\\*(?!\\w)", "put quotes around a value that starts with *", NULL},
        {0},
    };
    return first_flaw(flaws, line);
}

/* Prose may hold such characters on purpose, so only those that stand where syntax would count:
 * a space at either end, after a key, or in place of all plain ones, and quotes around the whole.
 */
const char *hr_paste_flaw_in_plain_scalar(const char *text) {
    static flaw flaws[] = {
        {"^[-:]?" ODD_SPACE "|^[^ ]*:" ODD_SPACE "|" ODD_SPACE "(#|$)|^(?=[^ ]*+$).*?" ODD_SPACE,
         "this holds " RETYPE_SPACES, NULL},
        {"^[" CURLY "]([^" CURLY "]*+|.*[" CURLY "])$", "this has " STRAIGHTEN_QUOTES, NULL},
        {0},
    };
    return g_str_is_ascii(text) ? NULL : first_flaw(flaws, text);
}
