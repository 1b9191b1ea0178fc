#include "paste.h"

#include "support/text.h"

/* No-break, typographic, zero-width and ideographic spaces. */
#define ODD_SPACE "[\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff]"
#define CURLY "\u2018\u2019\u201c\u201d\u201e"

#define RETYPE_SPACES "a no-break space or the like, which is no space to YAML; type it again"
#define STRAIGHTEN_QUOTES "curly quotes, which are no quotes to YAML; type straight ones"

typedef struct {
    const char *pattern; /* NULL ends a table */
    const char *advice;
} flaw;

static const char *first_flaw(const flaw *flaws, const char *text) {
    for (const flaw *each = flaws; each->pattern; each++) {
        if (hr_matches(each->pattern, text, G_REGEX_DOTALL)) {
            return each->advice;
        }
    }
    return NULL;
}

const char *hr_paste_flaw_in_line(const char *line) {
    static const flaw flaws[] = {
        {"^ *(```|~~~)", "this line is not YAML; remove the Markdown fence"},
        {"^[ -]*\t", "this line holds a tab; indent with spaces"},
        {"^[^#]*?" ODD_SPACE, "this line holds " RETYPE_SPACES},
        {"^[^#]*?[:,[{-] *[" CURLY "]", "this line holds " STRAIGHTEN_QUOTES},
        {"^[^#]*?[:,[-] *\\*(?!\\w)", "put quotes around a value that starts with *"},
        {0},
    };
    return first_flaw(flaws, line);
}

/* Prose may hold such characters on purpose, so only those that stand where syntax would count:
 * a space at either end, after a key, or in place of all plain ones, and quotes around the whole.
 */
const char *hr_paste_flaw_in_plain_scalar(const char *text) {
    static const flaw flaws[] = {
        {"^[-:]?" ODD_SPACE "|^[^ ]*:" ODD_SPACE "|" ODD_SPACE "(#|$)|^(?=[^ ]*+$).*?" ODD_SPACE,
         "this holds " RETYPE_SPACES},
        {"^[" CURLY "]([^" CURLY "]*+|.*[" CURLY "])$", "this has " STRAIGHTEN_QUOTES},
        {0},
    };
    return g_str_is_ascii(text) ? NULL : first_flaw(flaws, text);
}
