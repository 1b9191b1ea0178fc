/* YAML files as trees whose nodes know their place. Scalars stay text, quoted or not. Aliases and
 * merge keys (`<<`) are resolved; a duplicate key is an error. All errors are bad input and start
 * with their place: `file:line:column: `, or as much of that as there is. */
#ifndef HR_YAML_DOCUMENT_H
#define HR_YAML_DOCUMENT_H

#include <glib.h>
#include <stdbool.h>

enum {
    HR_YAML_MAX_BYTES = 8 << 20,
    HR_YAML_MAX_DEPTH = 64,
    /* An alias counts as all the nodes that it stands for, and a long scalar as several. */
    HR_YAML_MAX_NODES = 500000,
    HR_YAML_BYTES_PER_NODE = 64,
};

typedef enum { HR_YAML_NULL, HR_YAML_SCALAR, HR_YAML_LIST, HR_YAML_MAP } hr_yaml_kind;

typedef struct hr_yaml_node hr_yaml_node;
struct hr_yaml_node {
    hr_yaml_kind kind;
    const char *file;
    unsigned line, column; /* from 1; line 0 for a node that is not from a file */
    const char *text;      /* of a scalar; otherwise NULL */
    unsigned count;        /* of a list's items or a map's entries; otherwise 0 */
    hr_yaml_node **items;  /* a list's items, or a map's values */
    hr_yaml_node **keys;   /* a map's keys, all scalars */
};

typedef struct hr_yaml {
    unsigned count;           /* empty documents are left out */
    hr_yaml_node **documents; /* they live as long as this object */
    const char *text;         /* the whole file */
    GPtrArray *memory;        /* every block that the nodes point to */
} hr_yaml;

/* For files that another program reads too, and more leniently. */
typedef struct hr_yaml_dialect {
    bool last_key_wins; /* a duplicate key is no error */
    /* NULL, or keys beneath which curly quotes and odd spaces are text, and no slip in pasting. */
    const char *const *prose_keys;
} hr_yaml_dialect;

/* Reads a file or a pipe; "-" is standard input. A zeroed dialect is the strict one. */
hr_yaml *hr_yaml_load_dialect(const char *path, hr_yaml_dialect dialect, GError **error);

/* Reads text that heaprig composed. As no user sees its lines, `source` is each node's place. */
hr_yaml *hr_yaml_parse(const char *text, const char *source, GError **error);

void hr_yaml_free(hr_yaml *yaml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_yaml, hr_yaml_free)

/* The value for `key`; NULL if it has none, or if `map` is NULL or no map, so calls can nest. */
const hr_yaml_node *hr_yaml_get(const hr_yaml_node *map, const char *key);
/* That value's text; NULL unless it is a scalar. */
const char *hr_yaml_text(const hr_yaml_node *map, const char *key);
/* The node's count; 0 if it is NULL or of another kind. */
unsigned hr_yaml_length(const hr_yaml_node *node, hr_yaml_kind kind);

/* Sets `error` to the node's place and the message. Returns false. */
bool hr_yaml_fail(const hr_yaml_node *node, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Puts the node's place in front of an error that is already set. Returns false. */
bool hr_yaml_locate(const hr_yaml_node *node, GError **error);
/* Fails unless the node is of this kind; `what` names it in the message. */
bool hr_yaml_expect(const hr_yaml_node *node, hr_yaml_kind kind, const char *what, GError **error);

#endif
