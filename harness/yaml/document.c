#include "yaml/document.h"

#include "paste.h"
#include "support/error.h"
#include "support/file.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    hr_yaml_node *node;
    unsigned weight; /* its nodes, with aliases expanded */
} anchor;

typedef struct {
    hr_yaml *yaml;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *file;
    size_t sound_lines; /* that lie wholly before the end of the last event */
    GHashTable *anchors;
    unsigned weight;
    hr_yaml_dialect dialect;
    bool in_prose;
    bool has_lines;
} loader;

bool hr_yaml_locate(const hr_yaml_node *node, GError **error) {
    if (node->line) {
        g_prefix_error(error, "%s:%u:%u: ", node->file, node->line, node->column);
    } else {
        g_prefix_error(error, "%s: ", node->file);
    }
    return false;
}

bool hr_yaml_fail(const hr_yaml_node *node, GError **error, const char *format, ...) {
    g_autofree char *message = HR_FORMATTED(format);
    hr_bad_input(error, "%s", message);
    return hr_yaml_locate(node, error);
}

bool hr_yaml_expect(const hr_yaml_node *node, hr_yaml_kind kind, const char *what, GError **error) {
    static const char *const names[] = {"empty", "a single value", "a list",
                                        "a set of `key: value` pairs"};
    return node->kind == kind || hr_yaml_fail(node, error, "%s must be %s, but is %s", what,
                                              names[kind], names[node->kind]);
}

const hr_yaml_node *hr_yaml_get(const hr_yaml_node *map, const char *key) {
    for (unsigned i = 0; map && map->kind == HR_YAML_MAP && i < map->count; i++) {
        if (strcmp(map->keys[i]->text, key) == 0) {
            return map->items[i];
        }
    }
    return NULL;
}

const char *hr_yaml_text(const hr_yaml_node *map, const char *key) {
    const hr_yaml_node *node = hr_yaml_get(map, key);
    return node ? node->text : NULL;
}

unsigned hr_yaml_length(const hr_yaml_node *node, hr_yaml_kind kind) {
    return node && node->kind == kind ? node->count : 0;
}

static void *keep(loader *self, void *block) {
    g_ptr_array_add(self->yaml->memory, block);
    return block;
}

static hr_yaml_node **keep_nodes(loader *self, const GPtrArray *nodes) {
    return keep(self, g_memdup2(nodes->pdata, nodes->len * sizeof(void *)));
}

static hr_yaml_node place_of(const loader *self, yaml_mark_t mark) {
    return (hr_yaml_node){.file = self->file,
                          .line = self->has_lines ? (unsigned)mark.line + 1 : 0,
                          .column = (unsigned)mark.column + 1};
}

/* The parser's own words do not give the usual causes away, and it may stumble some lines after
 * one. Moves `place` to the first suspect line that it has not made sense of. */
static const char *find_flaw(const loader *self, hr_yaml_node *place) {
    const char *line = self->yaml->text;
    for (unsigned number = 1; number <= place->line && *line; number++) {
        size_t length = strcspn(line, "\n");
        g_autofree char *content = number > self->sound_lines ? g_strndup(line, length) : NULL;
        const char *flaw = content ? hr_paste_flaw_in_line(content) : NULL;
        if (flaw) {
            place->column = number == place->line ? place->column : 1;
            place->line = number;
            return flaw;
        }
        line += length + (line[length] != '\0');
    }
    return NULL;
}

static bool fail_to_parse(const loader *self, GError **error) {
    const yaml_parser_t *parser = &self->parser;
    hr_yaml_node place = place_of(self, parser->problem_mark);
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++) {
            bool ends_line = self->yaml->text[i] == '\n';
            place.line += ends_line;
            place.column = ends_line ? 1 : place.column + 1;
        }
        return hr_yaml_fail(&place, error, "%s; remove this one", parser->problem);
    }
    const char *flaw = find_flaw(self, &place);
    if (flaw || !parser->context) {
        return hr_yaml_fail(&place, error, "not valid YAML: %s", flaw ? flaw : parser->problem);
    }
    return hr_yaml_fail(&place, error, "not valid YAML: %s %s from line %zu", parser->problem,
                        parser->context, parser->context_mark.line + 1);
}

static bool advance(loader *self, GError **error) {
    self->sound_lines = self->event.end_mark.line;
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->parser, &self->event) || fail_to_parse(self, error);
}

static hr_yaml_node *read_node(loader *self, unsigned depth, GError **error);

static bool read_children(loader *self, unsigned depth, GPtrArray *children, GError **error) {
    bool may_open_prose =
        !self->in_prose && self->dialect.prose_keys && self->event.type == YAML_MAPPING_START_EVENT;
    while (advance(self, error)) {
        if (may_open_prose) {
            const hr_yaml_node *key = children->len % 2 ? children->pdata[children->len - 1] : NULL;
            self->in_prose =
                key && key->text && g_strv_contains(self->dialect.prose_keys, key->text);
        }
        if (self->event.type == YAML_SEQUENCE_END_EVENT ||
            self->event.type == YAML_MAPPING_END_EVENT) {
            return true;
        }
        hr_yaml_node *child = read_node(self, depth + 1, error);
        if (!child) {
            break;
        }
        g_ptr_array_add(children, child);
    }
    return false;
}

/* `given` holds the keys that the map has so far, which a merged one yields to. */
static bool merge_into(GPtrArray *keys, GPtrArray *values, GHashTable *given, hr_yaml_node *source,
                       GError **error) {
    bool many = source->kind == HR_YAML_LIST;
    for (unsigned i = 0; i < (many ? source->count : 1); i++) {
        const hr_yaml_node *from = many ? source->items[i] : source;
        if (!hr_yaml_expect(from, HR_YAML_MAP, "what << merges", error)) {
            return false;
        }
        for (unsigned entry = 0; entry < from->count; entry++) {
            if (g_hash_table_add(given, (char *)from->keys[entry]->text)) {
                g_ptr_array_add(keys, from->keys[entry]);
                g_ptr_array_add(values, from->items[entry]);
            }
        }
    }
    return true;
}

static bool build_map(loader *self, hr_yaml_node *node, const GPtrArray *children, GError **error) {
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal); /* key -> its child */
    for (unsigned i = 0; i + 1 < children->len; i += 2) {
        hr_yaml_node *key = children->pdata[i];
        if (!hr_yaml_expect(key, HR_YAML_SCALAR, "a key", error)) {
            return false;
        }
        hr_yaml_node *const *first = g_hash_table_lookup(latest, key->text);
        if (first && !self->dialect.last_key_wins) {
            return hr_yaml_fail(key, error, "duplicate key \"%s\"; it is already on line %u",
                                key->text, (*first)->line);
        }
        g_hash_table_insert(latest, (char *)key->text, &children->pdata[i]);
    }
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GPtrArray) merged = g_ptr_array_new();
    for (unsigned i = 0; i + 1 < children->len; i += 2) {
        hr_yaml_node *key = children->pdata[i];
        if (strcmp(key->text, "<<") == 0) {
            g_ptr_array_add(merged, children->pdata[i + 1]);
        } else if (g_hash_table_lookup(latest, key->text) == &children->pdata[i]) {
            g_ptr_array_add(keys, key);
            g_ptr_array_add(values, children->pdata[i + 1]);
        }
    }
    for (unsigned i = merged->len; i-- > 0;) {
        if (!merge_into(keys, values, latest, merged->pdata[i], error)) {
            return false;
        }
    }
    node->count = keys->len;
    node->keys = keep_nodes(self, keys);
    node->items = keep_nodes(self, values);
    return true;
}

static bool read_collection(loader *self, hr_yaml_node *node, unsigned depth, GError **error) {
    node->kind = self->event.type == YAML_MAPPING_START_EVENT ? HR_YAML_MAP : HR_YAML_LIST;
    if (depth >= HR_YAML_MAX_DEPTH) {
        return hr_yaml_fail(node, error, "nested deeper than the limit of %d levels",
                            HR_YAML_MAX_DEPTH);
    }
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    if (!read_children(self, depth, children, error)) {
        return false;
    }
    if (node->kind == HR_YAML_MAP) {
        return build_map(self, node, children, error);
    }
    node->count = children->len;
    node->items = keep_nodes(self, children);
    return true;
}

static bool add_weight(loader *self, unsigned weight, GError **error) {
    hr_yaml_node place = place_of(self, self->event.start_mark);
    self->weight += weight;
    return self->weight <= HR_YAML_MAX_NODES ||
           hr_yaml_fail(&place, error, "more than the limit of %d values, with aliases expanded",
                        HR_YAML_MAX_NODES);
}

static bool read_scalar(loader *self, hr_yaml_node *node, GError **error) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *text = (const char *)self->event.data.scalar.value;
    size_t length = self->event.data.scalar.length;
    bool is_plain = self->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (strlen(text) != length) {
        return hr_yaml_fail(node, error, "a value cannot hold a NUL character");
    }
    const char *flaw = is_plain && !self->in_prose ? hr_paste_flaw_in_plain_scalar(text) : NULL;
    if (flaw) {
        return hr_yaml_fail(node, error, "%s", flaw);
    }
    if (!is_plain || !g_strv_contains(nulls, text)) {
        node->kind = HR_YAML_SCALAR;
        node->text = keep(self, g_strdup(text));
    }
    return add_weight(self, (unsigned)(length / HR_YAML_BYTES_PER_NODE), error);
}

static hr_yaml_node *read_alias(loader *self, GError **error) {
    const char *name = (const char *)self->event.data.alias.anchor;
    const anchor *target = g_hash_table_lookup(self->anchors, name);
    if (!target) {
        hr_yaml_node place = place_of(self, self->event.start_mark);
        hr_yaml_fail(&place, error,
                     "no anchor &%s ends before this; put quotes around a value "
                     "that starts with *",
                     name);
        return NULL;
    }
    return add_weight(self, target->weight, error) ? target->node : NULL;
}

static const char *anchor_of(const yaml_event_t *event) {
    return (const char *)(event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                          : event->type == YAML_MAPPING_START_EVENT
                              ? event->data.mapping_start.anchor
                              : event->data.sequence_start.anchor);
}

static hr_yaml_node *read_node(loader *self, unsigned depth, GError **error) {
    if (self->event.type == YAML_ALIAS_EVENT) {
        return read_alias(self, error);
    }
    g_autofree char *name = g_strdup(anchor_of(&self->event));
    unsigned weight_before = self->weight;
    hr_yaml_node *node = keep(self, g_new(hr_yaml_node, 1));
    *node = place_of(self, self->event.start_mark);
    if (!add_weight(self, 1, error) ||
        !(self->event.type == YAML_SCALAR_EVENT ? read_scalar(self, node, error)
                                                : read_collection(self, node, depth, error))) {
        return NULL;
    }
    if (name) {
        anchor target = {node, self->weight - weight_before};
        g_hash_table_insert(self->anchors, g_steal_pointer(&name),
                            g_memdup2(&target, sizeof target));
    }
    return node;
}

static bool read_documents(loader *self, GError **error) {
    g_autoptr(GPtrArray) documents = g_ptr_array_new();
    while (advance(self, error)) {
        if (self->event.type == YAML_STREAM_END_EVENT) {
            self->yaml->count = documents->len;
            self->yaml->documents = keep_nodes(self, documents);
            return true;
        }
        if (self->event.type == YAML_DOCUMENT_START_EVENT) {
            hr_yaml_node *root = advance(self, error) ? read_node(self, 0, error) : NULL;
            if (!root) {
                break;
            }
            if (root->kind != HR_YAML_NULL) {
                g_ptr_array_add(documents, root);
            }
        }
    }
    return false;
}

/* Takes `text`. */
static hr_yaml *parse(loader self, char *text, GError **error) {
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(hr_yaml) yaml = g_new0(hr_yaml, 1);
    yaml->memory = g_ptr_array_new_with_free_func(g_free);
    self.yaml = yaml;
    self.anchors = anchors;
    self.file = keep(&self, g_strdup(self.file));
    yaml->text = keep(&self, text);
    yaml_parser_initialize(&self.parser);
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)yaml->text,
                                 strlen(yaml->text));
    bool parsed = read_documents(&self, error);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    return parsed ? g_steal_pointer(&yaml) : NULL;
}

hr_yaml *hr_yaml_load_dialect(const char *path, hr_yaml_dialect dialect, GError **error) {
    GString *text = hr_read_text(path, HR_YAML_MAX_BYTES, error);
    const char *file = g_str_equal(path, "-") ? "standard input" : path;
    return text ? parse((loader){.file = file, .dialect = dialect, .has_lines = true},
                        g_string_free(text, FALSE), error)
                : NULL;
}

hr_yaml *hr_yaml_parse(const char *text, const char *source, GError **error) {
    return parse((loader){.file = source}, g_strdup(text), error);
}

void hr_yaml_free(hr_yaml *yaml) {
    if (yaml) {
        g_ptr_array_unref(yaml->memory);
        g_free(yaml);
    }
}
