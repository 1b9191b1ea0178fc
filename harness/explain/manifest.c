/* Finds the containers in a Kubernetes manifest, with their resources and JVM options. */
#include "subject.h"
#include "support/error.h"
#include "support/quantity.h"
#include "support/text.h"
#include "yaml/document.h"

/* Variables may refer to each other, and so grow without end. Linux passes no longer string. */
enum { MAX_EXPANDED_BYTES = 128 << 10 };
/* Many containers may share one large value or ConfigMap, and each use is charged in bytes. */
enum { BUDGET_BYTES = 64 << 20, BYTES_PER_VARIABLE = 32 };

typedef struct manifest {
    GHashTable *config_maps; /* name -> its `data` node */
    GRegex *reference;       /* $(NAME) of Kubernetes, or ${NAME} and $NAME of a shell */
    GPtrArray *subjects;
    uint64_t spent_bytes;
} manifest;

/* One container's environment. */
typedef struct environment {
    manifest *source;
    GHashTable *values;      /* name -> its node, or NULL if the manifest does not hold the value */
    GPtrArray *conventional; /* names that start-up scripts pass on, such as JAVA_OPTS */
} environment;

static const char *text_at(const hr_yaml_node *map, const char *key) {
    const hr_yaml_node *node = hr_yaml_get(map, key);
    return node == NULL ? NULL : node->text;
}

static unsigned length_of(const hr_yaml_node *node, hr_yaml_kind kind) {
    return node != NULL && node->kind == kind ? node->count : 0;
}

static bool spend(manifest *source, uint64_t bytes) {
    source->spent_bytes += bytes;
    return source->spent_bytes <= BUDGET_BYTES;
}

static bool check_budget(manifest *source, const hr_yaml_node *place, GError **error) {
    return spend(source, 0) || hr_yaml_fail(place, error,
                                            "the containers' variables come to more than 64 MiB in "
                                            "all; explain fewer at a time");
}

/* NULL if it is not in the file, or the budget has run out. */
static const hr_yaml_node *config_map(manifest *source, const hr_yaml_node *reference) {
    const hr_yaml_node *data =
        g_hash_table_lookup(source->config_maps, text_at(reference, "name") ?: "");
    return spend(source, (uint64_t)length_of(data, HR_YAML_MAP) * BYTES_PER_VARIABLE) ? data : NULL;
}

static bool is_conventional(const char *name) {
    static const char *const patterns[] = {"JAVA*OPT*",     "JAVA_ARGS",   "JVM*OPT*",
                                           "JVM_ARGS",      "*_JAVA_OPTS", "*_JVM_OPTS",
                                           "CATALINA_OPTS", "*_HEAP_OPTS"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], name)) {
            return !g_str_equal(name, "JAVA_TOOL_OPTIONS");
        }
    }
    return false;
}

static void define(environment *variables, char *name, const hr_yaml_node *value) {
    if (!g_hash_table_contains(variables->values, name) && is_conventional(name)) {
        g_ptr_array_add(variables->conventional, name);
    }
    g_hash_table_insert(variables->values, name, (void *)value);
}

static void read_environment(environment *variables, const hr_yaml_node *container,
                             hr_subject *subject) {
    const hr_yaml_node *sources = hr_yaml_get(container, "envFrom");
    for (unsigned i = 0; i < length_of(sources, HR_YAML_LIST); i++) {
        const hr_yaml_node *reference = hr_yaml_get(sources->items[i], "configMapRef");
        const hr_yaml_node *data = config_map(variables->source, reference);
        const char *prefix = text_at(sources->items[i], "prefix") ?: "";
        for (unsigned entry = 0; entry < length_of(data, HR_YAML_MAP); entry++) {
            define(variables, g_strconcat(prefix, data->keys[entry]->text, NULL),
                   data->items[entry]);
        }
        if (data == NULL) {
            hr_subject_warn(subject,
                            "envFrom on line %u is not read; pass any JVM options that it sets "
                            "with --jvm-options",
                            sources->items[i]->line);
        }
    }
    const hr_yaml_node *list = hr_yaml_get(container, "env");
    for (unsigned i = 0; i < length_of(list, HR_YAML_LIST); i++) {
        const hr_yaml_node *value = hr_yaml_get(list->items[i], "value");
        const hr_yaml_node *from = hr_yaml_get(list->items[i], "valueFrom");
        const hr_yaml_node *key = hr_yaml_get(from, "configMapKeyRef");
        if (key != NULL) {
            value = hr_yaml_get(config_map(variables->source, key), text_at(key, "key") ?: "");
        }
        if (value != NULL || from != NULL) {
            define(variables, g_strdup(text_at(list->items[i], "name") ?: ""), value);
        }
    }
}

static gboolean substitute(const GMatchInfo *match, GString *out, void *data) {
    const environment *variables = data;
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *name = g_match_info_fetch(match, 1);
    const hr_yaml_node *value = g_hash_table_lookup(variables->values, name);
    g_string_append(out, value != NULL && value->text != NULL ? value->text : whole);
    return out->len > MAX_EXPANDED_BYTES;
}

static bool apply_text(const environment *variables, const hr_yaml_node *place, const char *text,
                       hr_subject *subject, GError **error) {
    g_autofree char *expanded = g_strdup(text);
    for (int depth = 0; depth < 4 && strchr(expanded, '$') != NULL; depth++) {
        char *next = g_regex_replace_eval(variables->source->reference, expanded, -1, 0, 0,
                                          substitute, (void *)variables, NULL);
        g_free(expanded);
        expanded = next;
        if (expanded == NULL || strlen(expanded) > MAX_EXPANDED_BYTES) {
            return hr_yaml_fail(place, error,
                                "this expands to more than 128 KiB; check for a "
                                "variable that refers to itself");
        }
    }
    spend(variables->source, strlen(expanded));
    return check_budget(variables->source, place, error) &&
           (hr_subject_apply_jvm_options(subject, "", expanded, error) ||
            hr_yaml_locate(place, error));
}

static bool apply_variable(const environment *variables, const char *name, hr_subject *subject,
                           GError **error) {
    const hr_yaml_node *value = g_hash_table_lookup(variables->values, name);
    if (value == NULL && g_hash_table_contains(variables->values, name)) {
        hr_subject_warn(subject, "the value of %s is not in this file; pass it with --jvm-options",
                        name);
    }
    return value == NULL || value->kind == HR_YAML_NULL ||
           (hr_yaml_expect(value, HR_YAML_SCALAR, name, error) &&
            apply_text(variables, value, value->text, subject, error));
}

static char *command_line(const hr_yaml_node *container) {
    GString *line = g_string_new(NULL);
    const hr_yaml_node *parts[] = {hr_yaml_get(container, "command"),
                                   hr_yaml_get(container, "args")};
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++) {
        for (unsigned i = 0; i < length_of(parts[part], HR_YAML_LIST); i++) {
            g_string_append_printf(line, " %s", parts[part]->items[i]->text ?: "");
        }
    }
    return g_string_free(line, FALSE);
}

/* Whether the command line refers to the variable while it still gives the JVM's own options. */
static bool passes_on(const char *line, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("\\$[({]?%s\\b", escaped);
    g_autofree char *options = hr_text_before_jar_file(line);
    return g_regex_match_simple(pattern, options, 0, 0);
}

/* In the JVM's order of precedence. It reads three variables itself; any other reaches it only
 * through a script, and there is none when the manifest starts `java` directly. */
static bool apply_jvm_options(const environment *variables, const hr_yaml_node *container,
                              hr_subject *subject, GError **error) {
    g_autofree char *line = command_line(container);
    bool direct = hr_yaml_get(container, "command") != NULL &&
                  g_regex_match_simple("[\\s/]java(\\s|$)", line, 0, 0);
    if (!apply_variable(variables, "JAVA_TOOL_OPTIONS", subject, error) ||
        !apply_variable(variables, "JDK_JAVA_OPTIONS", subject, error)) {
        return false;
    }
    for (unsigned i = 0; i < variables->conventional->len; i++) {
        const char *name = variables->conventional->pdata[i];
        if (direct && !passes_on(line, name)) {
            hr_subject_warn(subject,
                            "%s has no effect, since the command does not give it to java; name it "
                            "JAVA_TOOL_OPTIONS",
                            name);
        } else if (!apply_variable(variables, name, subject, error)) {
            return false;
        }
    }
    return apply_text(variables, container, line, subject, error) &&
           apply_variable(variables, "_JAVA_OPTIONS", subject, error);
}

/* A misspelt key would otherwise read as "no limit". */
static bool check_keys(const hr_yaml_node *map, const char *what, const char *const *known,
                       GError **error) {
    if (map == NULL || map->kind == HR_YAML_NULL) {
        return true;
    }
    if (!hr_yaml_expect(map, HR_YAML_MAP, what, error)) {
        return false;
    }
    for (unsigned i = 0; i < map->count; i++) {
        const char *key = map->keys[i]->text;
        bool extended = strchr(key, '/') != NULL || g_str_has_prefix(key, "hugepages-");
        if (!extended && !g_strv_contains(known, key)) {
            g_autofree char *cure = hr_did_you_mean(key, known);
            return hr_yaml_fail(map->keys[i], error, "unknown key \"%s\" in %s; %s", key, what,
                                cure);
        }
    }
    return true;
}

static bool read_quantity(const hr_yaml_node *node,
                          bool (*parse)(const char *, uint64_t *, GError **), uint64_t *out,
                          GError **error) {
    return node == NULL || node->kind == HR_YAML_NULL ||
           (hr_yaml_expect(node, HR_YAML_SCALAR, "a quantity", error) &&
            (parse(node->text, out, error) || hr_yaml_locate(node, error)));
}

static bool check_resources(const hr_yaml_node *resources, GError **error) {
    static const char *const sections[] = {"limits", "requests", "claims", NULL};
    static const char *const kinds[] = {"cpu", "memory", "ephemeral-storage", NULL};
    return check_keys(resources, "resources", sections, error) &&
           check_keys(hr_yaml_get(resources, "limits"), "limits", kinds, error) &&
           check_keys(hr_yaml_get(resources, "requests"), "requests", kinds, error);
}

static const hr_yaml_node *resource(const hr_yaml_node *holder, const char *section,
                                    const char *kind) {
    return hr_yaml_get(hr_yaml_get(hr_yaml_get(holder, "resources"), section), kind);
}

/* Kubernetes fills a missing request from the limit, and a missing limit from the pod's. */
static bool read_resources(const hr_yaml_node *pod, const hr_yaml_node *container,
                           hr_subject *subject, GError **error) {
    const hr_yaml_node *cpu = resource(container, "limits", "cpu");
    const hr_yaml_node *memory = resource(container, "limits", "memory");
    const hr_yaml_node *request = resource(container, "requests", "cpu") ?: cpu;
    if (!check_resources(hr_yaml_get(container, "resources"), error) ||
        !read_quantity(cpu ?: resource(pod, "limits", "cpu"), hr_parse_millicores,
                       &subject->cpu_limit_millicpus, error) ||
        !read_quantity(request, hr_parse_millicores, &subject->cpu_request_millicpus, error) ||
        !read_quantity(memory ?: resource(pod, "limits", "memory"), hr_parse_bytes,
                       &subject->container.memory_limit_bytes, error)) {
        return false;
    }
    subject->container.cpu_shares = hr_cpu_shares_for_request(subject->cpu_request_millicpus);
    return subject->cpu_limit_millicpus == 0 ||
           subject->cpu_request_millicpus <= subject->cpu_limit_millicpus ||
           hr_yaml_fail(request, error,
                        "the CPU request is above the limit, which Kubernetes refuses; lower it");
}

static bool read_container(manifest *source, const hr_yaml_node *pod, const hr_yaml_node *container,
                           const char *owner, GError **error) {
    if (!hr_yaml_expect(container, HR_YAML_MAP, "a container", error)) {
        return false;
    }
    g_autofree char *name = g_strdup_printf("%s/%s", owner, text_at(container, "name") ?: "");
    hr_subject *subject = hr_subject_new(name);
    g_ptr_array_add(source->subjects, subject);
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) conventional = g_ptr_array_new();
    environment variables = {source, values, conventional};
    read_environment(&variables, container, subject);
    return read_resources(pod, container, subject, error) &&
           apply_jvm_options(&variables, container, subject, error);
}

/* Any map with a list of `containers` is a pod, which covers custom workloads too. */
static bool find_pods(manifest *source, const hr_yaml_node *node, const char *owner,
                      GError **error) {
    if (text_at(node, "kind") != NULL) {
        owner = text_at(hr_yaml_get(node, "metadata"), "name") ?: text_at(node, "kind");
    }
    const hr_yaml_node *containers = hr_yaml_get(node, "containers");
    for (unsigned i = 0; i < length_of(containers, HR_YAML_LIST); i++) {
        if (!read_container(source, node, containers->items[i], owner, error)) {
            return false;
        }
    }
    for (unsigned i = 0; i < node->count; i++) {
        if (!find_pods(source, node->items[i], owner, error)) {
            return false;
        }
    }
    return true;
}

static void find_config_maps(manifest *source, const hr_yaml_node *object) {
    const char *name = text_at(hr_yaml_get(object, "metadata"), "name");
    if (name != NULL && g_strcmp0(text_at(object, "kind"), "ConfigMap") == 0) {
        g_hash_table_insert(source->config_maps, (void *)name, (void *)hr_yaml_get(object, "data"));
    }
    const hr_yaml_node *items = hr_yaml_get(object, "items");
    for (unsigned i = 0; i < length_of(items, HR_YAML_LIST); i++) {
        find_config_maps(source, items->items[i]);
    }
}

bool hr_manifest_read(const char *path, GPtrArray *subjects, GError **error) {
    g_autoptr(hr_yaml) file = hr_yaml_load(path, error);
    if (file == NULL) {
        return false;
    }
    g_autoptr(GHashTable) config_maps = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRegex) reference =
        g_regex_new("\\$(?|\\((\\w+)\\)|\\{(\\w+)\\}|(\\w+))", 0, 0, NULL);
    manifest source = {config_maps, reference, subjects, 0};
    for (unsigned i = 0; i < file->count; i++) {
        find_config_maps(&source, file->documents[i]);
    }
    for (unsigned i = 0; i < file->count; i++) {
        if (!find_pods(&source, file->documents[i], "pod", error)) {
            return false;
        }
    }
    return subjects->len > 0 ||
           hr_bad_input(error,
                        "%s: no list of `containers`; give a Pod or a workload such as a "
                        "Deployment (for a chart: helm template CHART | heaprig explain -)",
                        path);
}
