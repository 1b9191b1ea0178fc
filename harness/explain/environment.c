#include "environment.h"

#include "support/quantity.h"

#include <inttypes.h>

/* Variables may be built from each other, and so grow without end. Linux passes no longer text. */
enum { MAX_EXPANDED_BYTES = 128 << 10 };
enum { MAX_NAME_BYTES = 1024, BYTES_PER_VARIABLE = 32, MOST_UNREAD_SOURCES = 32 };

typedef struct unread_source {
    const char *prefix;
    const char *placeholder;
} unread_source;

void hr_environment_set(hr_environment *environment, const char *name, const char *value) {
    if (g_hash_table_insert(environment->values, (char *)name, (char *)value)) {
        g_ptr_array_add(environment->names, (char *)name);
    }
}

const char *hr_environment_get(const hr_environment *environment, const char *name) {
    const char *value = g_hash_table_lookup(environment->values, name);
    if (value != NULL) {
        return value;
    }
    /* Every source that may set it is named. */
    HR_EACH(const unread_source, source, environment->unread_sources) {
        if (g_str_has_prefix(name, source->prefix)) {
            value = value ? hr_launch_text(environment->launch, "%s %s", value, source->placeholder)
                          : source->placeholder;
        }
    }
    return value;
}

const char *hr_environment_expand(const hr_environment *environment, const hr_yaml_node *node,
                                  GError **error) {
    if (node->kind != HR_YAML_NULL && !hr_yaml_expect(node, HR_YAML_SCALAR, "this", error)) {
        return NULL;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = node->text ?: ""; *at != '\0' && out->len <= MAX_EXPANDED_BYTES; at++) {
        const char *end =
            at[0] == '$' && at[1] == '(' ? memchr(at, ')', strnlen(at, MAX_NAME_BYTES)) : NULL;
        if (end == NULL) {
            at += at[0] == '$' && at[1] == '$';
            g_string_append_c(out, *at);
            continue;
        }
        g_autofree char *name = g_strndup(at + 2, (size_t)(end - at - 2));
        const char *value = strchr(name, ' ') ? NULL : hr_environment_get(environment, name);
        g_string_append_len(out, value ?: at, value ? -1 : end - at + 1);
        at = end;
    }
    if (out->len > MAX_EXPANDED_BYTES) {
        hr_yaml_fail(node, error, "this expands to more than 128 KiB, which Linux does not pass");
        return NULL;
    }
    return hr_manifest_spend(environment->manifest, BYTES_PER_VARIABLE + out->len, node, error)
               ? hr_launch_text(environment->launch, "%s", out->str)
               : NULL;
}

/* A ConfigMap or Secret, as a container refers to it. */
typedef struct store {
    const char *title;
    const hr_yaml_node *object; /* NULL if it is not in the file */
    bool is_secret;
} store;

static store find_store(const hr_environment *environment, const hr_subject *subject,
                        const hr_yaml_node *map_reference, const hr_yaml_node *secret_reference) {
    const char *kind = map_reference != NULL ? "ConfigMap" : "Secret";
    const char *name = hr_yaml_text(map_reference ?: secret_reference, "name") ?: "";
    return (store){hr_launch_text(environment->launch, "the %s \"%.253s\"", kind, name),
                   hr_manifest_find(environment->manifest, kind, subject->namespace, name),
                   map_reference == NULL};
}

static const char *unknown_value(const hr_environment *environment, const char *name,
                                 const char *origin) {
    hr_launch *launch = environment->launch;
    return hr_launch_unknown(launch, hr_launch_text(launch, "%s, from %s", name, origin));
}

/* A Secret's values are never read, so that no message can show them. */
static const char *stored_value(const hr_environment *environment, const store *from,
                                const char *name, const hr_yaml_node *value) {
    return from->is_secret || value == NULL ? unknown_value(environment, name, from->title)
                                            : value->text ?: "";
}

static bool define(hr_environment *environment, const char *name, const char *value,
                   const hr_yaml_node *place, GError **error) {
    hr_environment_set(environment, name, value);
    return hr_manifest_spend(environment->manifest,
                             BYTES_PER_VARIABLE + strlen(name) + strlen(value), place, error);
}

static bool add_unread_source(hr_environment *environment, const store *from, const char *prefix,
                              const hr_yaml_node *place, GError **error) {
    hr_launch *launch = environment->launch;
    const char *what = hr_launch_text(launch, "envFrom %s, which is not in this file", from->title);
    unread_source source = {prefix, hr_launch_unknown(launch, what)};
    if (environment->unread_sources->len == MOST_UNREAD_SOURCES) {
        g_array_index(environment->unread_sources, unread_source, 0).prefix = "";
    } else {
        g_array_append_val(environment->unread_sources, source);
    }
    /* The last source wins. */
    for (unsigned i = 0; i < environment->names->len; i++) {
        if (g_str_has_prefix(environment->names->pdata[i], prefix)) {
            hr_environment_set(environment, environment->names->pdata[i], source.placeholder);
        }
    }
    return hr_manifest_spend(environment->manifest, environment->names->len, place, error);
}

static bool read_source(hr_environment *environment, const hr_subject *subject,
                        const hr_yaml_node *source, GError **error) {
    store from = find_store(environment, subject, hr_yaml_get(source, "configMapRef"),
                            hr_yaml_get(source, "secretRef"));
    const char *prefix = hr_yaml_text(source, "prefix") ?: "";
    if (from.object == NULL) {
        return add_unread_source(environment, &from, prefix, source, error);
    }
    const hr_yaml_node *parts[] = {hr_yaml_get(from.object, "data"),
                                   hr_yaml_get(from.object, "stringData")};
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++) {
        for (unsigned i = 0; i < hr_yaml_length(parts[part], HR_YAML_MAP); i++) {
            const char *name =
                hr_launch_text(environment->launch, "%s%s", prefix, parts[part]->keys[i]->text);
            const char *value = stored_value(environment, &from, name, parts[part]->items[i]);
            if (!define(environment, name, value, source, error)) {
                return false;
            }
        }
    }
    return true;
}

/* NULL if it depends on the node, as a missing limit does, or on another container. */
static const char *resource_value(const hr_environment *environment, const hr_subject *subject,
                                  const hr_yaml_node *reference) {
    const struct {
        const char *name;
        uint64_t amount;
        bool (*parse)(const char *, uint64_t *, GError **);
    } fields[] = {
        {"limits.cpu", subject->cpu_limit_millicpus, hr_parse_millicores},
        {"limits.memory", subject->container.memory_limit_bytes, hr_parse_any_bytes},
        {"requests.cpu", subject->cpu_request_millicpus, hr_parse_millicores},
        {"requests.memory", subject->memory_request_bytes, hr_parse_any_bytes},
    };
    const char *container = hr_yaml_text(reference, "containerName") ?: "";
    if (*container != '\0' && g_strcmp0(container, hr_yaml_text(subject->node, "name")) != 0) {
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        /* The API server prints a missing divisor as 0. */
        const char *text = hr_yaml_text(reference, "divisor") ?: "0";
        uint64_t divisor = 0;
        if (g_strcmp0(hr_yaml_text(reference, "resource"), fields[i].name) == 0 &&
            (fields[i].amount != 0 || g_str_has_prefix(fields[i].name, "requests")) &&
            fields[i].parse(g_str_equal(text, "0") ? "1" : text, &divisor, NULL) && divisor != 0) {
            return hr_launch_text(environment->launch, "%" PRIu64,
                                  (fields[i].amount + divisor - 1) / divisor);
        }
    }
    return NULL;
}

static const char *value_from(const hr_environment *environment, const hr_subject *subject,
                              const char *name, const hr_yaml_node *from) {
    const hr_yaml_node *map = hr_yaml_get(from, "configMapKeyRef");
    const hr_yaml_node *secret = hr_yaml_get(from, "secretKeyRef");
    if (map != NULL || secret != NULL) {
        store source = find_store(environment, subject, map, secret);
        const hr_yaml_node *data = hr_yaml_get(source.object, "data");
        const hr_yaml_node *value = hr_yaml_get(data, hr_yaml_text(map, "key") ?: "");
        bool optional = g_strcmp0(hr_yaml_text(map, "optional"), "true") == 0;
        hr_manifest_spend(environment->manifest, hr_yaml_length(data, HR_YAML_MAP), from, NULL);
        return optional && source.object != NULL && value == NULL
                   ? NULL
                   : stored_value(environment, &source, name, value);
    }
    const hr_yaml_node *resource = hr_yaml_get(from, "resourceFieldRef");
    const char *field = hr_yaml_text(resource, "resource")
                            ?: hr_yaml_text(hr_yaml_get(from, "fieldRef"), "fieldPath");
    return resource_value(environment, subject, resource)
               ?: unknown_value(environment, name, field ?: "valueFrom");
}

static bool read_variable(hr_environment *environment, const hr_subject *subject,
                          const hr_yaml_node *variable, GError **error) {
    if (variable->kind == HR_YAML_NULL) {
        return true;
    }
    if (!hr_yaml_expect(variable, HR_YAML_MAP, "a variable", error)) {
        return false;
    }
    const char *name = hr_yaml_text(variable, "name") ?: "";
    const hr_yaml_node *from = hr_yaml_get(variable, "valueFrom");
    if (hr_yaml_length(from, HR_YAML_MAP) > 0) {
        const char *value = value_from(environment, subject, name, from);
        return value == NULL || define(environment, name, value, variable, error);
    }
    const hr_yaml_node *node = hr_yaml_get(variable, "value");
    const char *value = node != NULL ? hr_environment_expand(environment, node, error) : "";
    return value != NULL && define(environment, name, value, variable, error);
}

hr_environment *hr_environment_read(hr_manifest *manifest, const hr_subject *subject,
                                    hr_launch *launch, GError **error) {
    g_autoptr(hr_environment) environment = g_new(hr_environment, 1);
    *environment =
        (hr_environment){manifest, launch, g_hash_table_new(g_str_hash, g_str_equal),
                         g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(unread_source))};
    const hr_yaml_node *sources = hr_yaml_get(subject->node, "envFrom");
    for (unsigned i = 0; i < hr_yaml_length(sources, HR_YAML_LIST); i++) {
        if (!read_source(environment, subject, sources->items[i], error)) {
            return NULL;
        }
    }
    const hr_yaml_node *variables = hr_yaml_get(subject->node, "env");
    for (unsigned i = 0; i < hr_yaml_length(variables, HR_YAML_LIST); i++) {
        if (!read_variable(environment, subject, variables->items[i], error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&environment);
}

void hr_environment_free(hr_environment *environment) {
    g_hash_table_unref(environment->values);
    g_ptr_array_unref(environment->names);
    g_array_unref(environment->unread_sources);
    g_free(environment);
}
