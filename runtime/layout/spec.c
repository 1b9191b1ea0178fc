/*     spec  = class { "|" class }
 *     class = [ "!" ] ( "-" | field { "," field } )
 *     field = kind [ "@" [ group ] ]
 *     array = kind "[" length "]"
 */
#include "layout/spec.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD_BYTES DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

#define FAIL_AT(reader, place, format, ...)                                                        \
    HR_FAIL(HR_BAD_ARGUMENT, "layout spec, column %td: " format, (place) - (reader)->start + 1,    \
            ##__VA_ARGS__)

enum { QUOTED_BYTES = 32 };

typedef struct {
    const char *start;
    const char *next; /* never white space */
} spec_reader;

typedef struct {
    const char *start;
    size_t length;
} spec_word;

typedef struct {
    spec_word names[HR_LAYOUT_MAX_GROUPS];
    uint32_t numbers[HR_LAYOUT_MAX_GROUPS];
    uint32_t named_count;
    uint32_t count;
} group_table;

static void advance(spec_reader *reader, size_t bytes) {
    reader->next += bytes;
    reader->next += strspn(reader->next, " \t\r\n");
}

static hr_status begin(spec_reader *reader, const char *text) {
    if (strnlen(text, HR_LAYOUT_MAX_SPEC_BYTES + 1) > HR_LAYOUT_MAX_SPEC_BYTES) {
        return HR_FAIL(HR_BAD_ARGUMENT, "layout spec: longer than the limit of %d bytes",
                       HR_LAYOUT_MAX_SPEC_BYTES);
    }
    *reader = (spec_reader){text, text};
    advance(reader, 0);
    return HR_OK;
}

static bool take(spec_reader *reader, char mark) {
    if (*reader->next != mark) {
        return false;
    }
    advance(reader, 1);
    return true;
}

static spec_word take_word(spec_reader *reader, const char *alphabet) {
    spec_word word = {reader->next, strspn(reader->next, alphabet)};
    advance(reader, word.length);
    return word;
}

static bool same_word(spec_word a, spec_word b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static hr_status unexpected(const spec_reader *reader, const char *wanted) {
    unsigned char found = (unsigned char)*reader->next;
    if (found == '\0') {
        return FAIL_AT(reader, reader->next, "the spec ends; expected %s", wanted);
    }
    if (found < ' ' || found > '~') {
        return FAIL_AT(reader, reader->next, "found the byte 0x%02x; expected %s", found, wanted);
    }
    return FAIL_AT(reader, reader->next, "found \"%c\"; expected %s", found, wanted);
}

static hr_status read_kind(spec_reader *reader, const char *wanted, hr_kind *out) {
    spec_word word = take_word(reader, WORD_BYTES);
    if (word.length == 0) {
        return unexpected(reader, wanted);
    }
    for (hr_kind kind = 0; kind < HR_KIND_COUNT; kind++) {
        const char *name = hr_kind_name(kind);
        if (same_word(word, (spec_word){name, strlen(name)})) {
            *out = kind;
            return HR_OK;
        }
    }
    return FAIL_AT(reader, word.start,
                   "unknown type \"%.*s\"; use boolean, byte, char, short, int, float, long, "
                   "double, or ref for any object",
                   word.length < QUOTED_BYTES ? (int)word.length : QUOTED_BYTES, word.start);
}

static hr_status read_group(spec_reader *reader, group_table *groups, uint32_t *out) {
    spec_word name = take_word(reader, WORD_BYTES);
    if (name.length > 0) {
        for (uint32_t i = 0; i < groups->named_count; i++) {
            if (same_word(groups->names[i], name)) {
                *out = groups->numbers[i];
                return HR_OK;
            }
        }
        if (groups->named_count == HR_LAYOUT_MAX_GROUPS) {
            return FAIL_AT(reader, name.start, "a class may have at most %d named groups",
                           HR_LAYOUT_MAX_GROUPS);
        }
        groups->names[groups->named_count] = name;
        groups->numbers[groups->named_count++] = groups->count + 1;
    }
    *out = ++groups->count;
    return HR_OK;
}

static hr_status read_fields(spec_reader *reader, hr_spec *spec) {
    group_table groups;
    groups.named_count = groups.count = 0;
    const char *wanted = "a type such as int, or \"-\" for a class with no fields";
    do {
        if (spec->field_count == HR_LAYOUT_MAX_FIELDS) {
            return FAIL_AT(reader, reader->next, "a spec may have at most %d fields",
                           HR_LAYOUT_MAX_FIELDS);
        }
        hr_spec_field field = {0};
        HR_TRY(read_kind(reader, wanted, &field.kind));
        if (take(reader, '@')) {
            HR_TRY(read_group(reader, &groups, &field.group));
        }
        spec->fields[spec->field_count++] = field;
        wanted = "a type such as int after the comma";
    } while (take(reader, ','));
    return HR_OK;
}

static hr_status read_classes(spec_reader *reader, hr_spec *spec) {
    bool empty;
    do {
        if (spec->class_count == HR_LAYOUT_MAX_CLASSES) {
            return FAIL_AT(reader, reader->next, "a spec may have at most %d classes",
                           HR_LAYOUT_MAX_CLASSES);
        }
        hr_spec_class *declared = &spec->classes[spec->class_count++];
        declared->first_field = spec->field_count;
        declared->contended = take(reader, '!');
        empty = take(reader, '-');
        if (!empty) {
            HR_TRY(read_fields(reader, spec));
        }
        declared->field_count = spec->field_count - declared->first_field;
    } while (take(reader, '|'));
    if (*reader->next == '\0') {
        return HR_OK;
    }
    return unexpected(reader, empty ? "\"|\" or the end after a class with no fields"
                                    : "\",\" between fields or \"|\" between classes");
}

hr_status hr_spec_parse(const char *text, hr_spec *out) {
    spec_reader reader;
    HR_TRY(begin(&reader, text));
    /* A field takes at least four bytes with its separator. */
    size_t most = strlen(text) / 4 + 1;
    out->field_count = out->class_count = 0;
    out->fields = calloc(most, sizeof *out->fields);
    if (!out->fields) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no memory to read a layout spec");
    }
    hr_status status = read_classes(&reader, out);
    if (status != HR_OK) {
        free(out->fields);
    }
    return status;
}

hr_status hr_layout_parse_array(const char *spec, hr_kind *element, uint32_t *length) {
    spec_reader reader;
    HR_TRY(begin(&reader, spec));
    HR_TRY(read_kind(&reader, "an element type, as in short[1025]", element));
    if (!take(&reader, '[')) {
        return unexpected(&reader,
                          "\"[\", as in short[1025]; a field that holds an array is a ref");
    }
    spec_word digits = take_word(&reader, DIGITS);
    if (digits.length == 0) {
        return unexpected(&reader, "a length of 0 or more, as in short[1025]");
    }
    unsigned long long number = strtoull(digits.start, NULL, 10);
    if (number > HR_LAYOUT_MAX_ARRAY_LENGTH) {
        return FAIL_AT(&reader, digits.start, "an array may have at most %d elements",
                       HR_LAYOUT_MAX_ARRAY_LENGTH);
    }
    if (!take(&reader, ']')) {
        return unexpected(&reader, "\"]\" after a length in plain digits");
    }
    if (*reader.next != '\0') {
        return unexpected(&reader, "the end; an array inside an array or a class is a ref");
    }
    *length = (uint32_t)number;
    return HR_OK;
}
