/* `heaprig layout`: an object's bytes as JOL lists them, and the same fields as a C struct. */
#include "heaprig/layout.h"
#include "command.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { MARK_WORD_BYTES = 8, C_POINTER_BYTES = 8 };

static char *mode_name;
static char *jdk_name;

static const GOptionEntry options[] = {
    {"mode", 0, 0, G_OPTION_ARG_STRING, &mode_name,
     "default, nocoops, nocoops-noccp, align16 or compact", "MODE"},
    {"jdk", 0, 0, G_OPTION_ARG_STRING, &jdk_name,
     "Whose rules: 21 (the default) or 25 (the only one with compact)", "VERSION"},
    {0}};

/* Lists bytes in the order of their offsets, and fills in the gaps. */
typedef struct {
    hr_table *rows;
    uint64_t size;
    uint64_t internal_loss;
    uint64_t external_loss;
} listing;

static listing listing_new(void) {
    return (listing){.rows = hr_table_new("offset", "size", "type", "description", NULL)};
}

static void listing_clear(listing *list) {
    hr_table_free(list->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(listing, listing_clear)

static void append_row(listing *list, uint64_t bytes, const char *type, const char *description) {
    hr_table_add_number(list->rows, (double)list->size);
    hr_table_add_number(list->rows, (double)bytes);
    hr_table_add_text(list->rows, type);
    hr_table_add_text(list->rows, description);
    list->size += bytes;
}

static void skip_to(listing *list, uint64_t offset) {
    if (offset > list->size) {
        list->internal_loss += offset - list->size;
        append_row(list, offset - list->size, NULL, "(alignment/padding gap)");
    }
}

static void end_at(listing *list, uint64_t size) {
    list->external_loss = size - list->size;
    if (list->external_loss > 0) {
        append_row(list, list->external_loss, NULL, "(object alignment gap)");
    }
}

static void append_header(listing *list, hr_layout_mode mode) {
    uint32_t class_bytes = hr_layout_geometry(mode)->header_bytes - MARK_WORD_BYTES;
    append_row(list, MARK_WORD_BYTES, NULL, "(object header: mark)");
    if (class_bytes > 0) {
        append_row(list, class_bytes, NULL, "(object header: class)");
    }
}

static void append_field(listing *list, const hr_layout *layout, const hr_field *field,
                         uint64_t offset, uint32_t bytes) {
    g_autofree char *description =
        g_strdup_printf("class%u.field%td%s", field->class_index, field - layout->fields,
                        field->contended ? " @Contended" : "");
    skip_to(list, offset);
    append_row(list, bytes, hr_kind_name(field->kind), description);
}

static void list_object(listing *list, const hr_layout *layout, hr_layout_mode mode) {
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (uint32_t i = 0; i < layout->field_count; i++) {
        g_ptr_array_add(fields, &layout->fields[i]);
    }
    HR_SORT(hr_field, field, fields, field->offset);
    append_header(list, mode);
    HR_EACH(const hr_field, field, fields) {
        append_field(list, layout, field, field->offset, hr_kind_bytes(field->kind, mode));
    }
    end_at(list, layout->size);
}

static uint32_t c_bytes(hr_kind kind) {
    return kind == HR_REF ? C_POINTER_BYTES : hr_kind_bytes(kind, HR_LAYOUT_DEFAULT);
}

static void list_struct(listing *list, const hr_layout *layout) {
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        hr_field *field = &layout->fields[i];
        uint32_t bytes = c_bytes(field->kind);
        append_field(list, layout, field, roundup(list->size, bytes), bytes);
        alignment = MAX(alignment, bytes);
    }
    end_at(list, roundup(list->size, alignment));
}

static bool describe_class(const char *spec, hr_layout_rules rules, listing *object, listing *in_c,
                           json_object *document) {
    hr_layout layout;
    if (hr_layout_compute(spec, rules, &layout) != HR_OK) {
        return false;
    }
    list_object(object, &layout, rules.mode);
    list_struct(in_c, &layout);
    json_object *offsets = hr_json_add_array(document, "offsets");
    for (uint32_t i = 0; i < layout.field_count; i++) {
        json_object_array_add(offsets, hr_json_number(layout.fields[i].offset));
    }
    hr_layout_free(&layout);
    return true;
}

static bool describe_array(const char *spec, hr_layout_rules rules, listing *object, listing *in_c,
                           json_object *document) {
    hr_kind element;
    uint32_t length;
    if (hr_layout_parse_array(spec, &element, &length) != HR_OK) {
        return false;
    }
    hr_array_layout array = hr_layout_array(element, rules);
    g_autofree char *elements = g_strdup_printf("%u element%s", length, length == 1 ? "" : "s");
    append_header(object, rules.mode);
    append_row(object, sizeof length, NULL, "(array length)");
    skip_to(object, array.base_offset);
    append_row(object, (uint64_t)length * array.index_scale, hr_kind_name(element), elements);
    end_at(object, hr_layout_array_size(array, hr_layout_geometry(rules.mode)->alignment, length));
    append_row(in_c, (uint64_t)length * c_bytes(element), hr_kind_name(element), elements);
    hr_json_set_number(document, "length", length);
    hr_json_set_number(document, "base_offset", array.base_offset);
    hr_json_set_number(document, "index_scale", array.index_scale);
    return true;
}

static void listing_to_json(const listing *list, json_object *out) {
    hr_json_set_number(out, "size", (double)list->size);
    hr_json_set_number(out, "internal_loss", (double)list->internal_loss);
    hr_json_set_number(out, "external_loss", (double)list->external_loss);
    json_object_object_add(out, "rows", hr_table_to_json(list->rows));
}

static void listing_to_text(const listing *list, const char *size_label, GString *out) {
    hr_table_render(list->rows, HR_FORMAT_TEXT, out);
    g_string_append_printf(out,
                           "%s: %" PRIu64 " bytes\nSpace losses: %" PRIu64
                           " bytes internal + %" PRIu64 " bytes external = %" PRIu64
                           " bytes total\n",
                           size_label, list->size, list->internal_loss, list->external_loss,
                           list->internal_loss + list->external_loss);
}

static const char *const jdk_names[] = {[HR_LAYOUT_JDK21] = "21", [HR_LAYOUT_JDK25] = "25", NULL};

static bool read_rules(hr_layout_rules *rules, GError **error) {
    const char *mode_names[HR_LAYOUT_COUNT + 1] = {0};
    for (hr_layout_mode mode = 0; mode < HR_LAYOUT_COUNT; mode++) {
        mode_names[mode] = hr_layout_geometry(mode)->name;
    }
    int mode = hr_choose("--mode: unknown value", mode_name, mode_names, error);
    int jdk = mode < 0 ? -1 : hr_choose("--jdk: unknown value", jdk_name, jdk_names, error);
    if (jdk < 0) {
        return false;
    }
    *rules = (hr_layout_rules){(hr_layout_mode)mode, (hr_layout_jdk)jdk};
    if (jdk_name && hr_layout_effective_jdk(*rules) != rules->jdk) {
        return hr_bad_input(error, "--jdk: JDK %s has no %s mode; use --jdk 25", jdk_name,
                            mode_name);
    }
    return true;
}

static int show_layout(const hr_invocation *call, GError **error) {
    hr_layout_rules rules;
    if (!read_rules(&rules, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    const char *spec = call->arguments[0];
    const char *mode = hr_layout_geometry(rules.mode)->name;
    const char *jdk = jdk_names[hr_layout_effective_jdk(rules)];
    g_autoptr(json_object) document = json_object_new_object();
    hr_json_set_text(document, "spec", spec);
    hr_json_set_text(document, "mode", mode);
    hr_json_set_text(document, "jdk", jdk);

    g_auto(listing) object = listing_new();
    g_auto(listing) in_c = listing_new();
    if (!(strchr(spec, '[') ? describe_array : describe_class)(spec, rules, &object, &in_c,
                                                               document)) {
        hr_bad_input(error, "%s", hr_last_error());
        return HR_EXIT_BAD_INPUT;
    }

    g_autoptr(GString) out = g_string_new(NULL);
    if (call->format == HR_FORMAT_JSON) {
        json_object *c_struct = json_object_new_object();
        listing_to_json(&object, document);
        listing_to_json(&in_c, c_struct);
        json_object_object_add(document, "c_struct", c_struct);
        hr_append_json(out, document);
    } else {
        g_string_append_printf(out, "On the heap (mode %s, JDK %s):\n", mode, jdk);
        listing_to_text(&object, "Instance size", out);
        g_string_append(out, "\nAs a C struct (declaration order, 8-byte pointers):\n");
        listing_to_text(&in_c, "Struct size", out);
    }
    fputs(out->str, stdout);
    return HR_EXIT_OK;
}

HR_COMMAND(
        .name = "layout", .arguments = "SPEC", .min_arguments = 1, .max_arguments = 1,
        .summary = "Show an object's offsets and padding, and those of the same C struct",
        .description =
            "SPEC lists field types, superclass first. Quote it for the shell.\n"
            "  'int,ref|long'   a class with an int and a reference, and a subclass with a long\n"
            "  '-|short'        \"-\" is a class with no fields\n"
            "  'long@,int@hot'  @Contended: in a group of its own, and in the group \"hot\"\n"
            "  '!long,int'      the whole class is @Contended\n"
            "  'short[1025]'    an array\n"
            "The types are boolean, byte, char, short, int, float, long, double and ref.",
        .options = options, .formats = "text json", .run = show_layout)
