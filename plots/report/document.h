/* A report's content, free of markup. html.c and markdown.c each give it a form, and
 * folder.c puts it on disk. All text is plain text. */
#ifndef HR_REPORT_DOCUMENT_H
#define HR_REPORT_DOCUMENT_H

#include "charts/chart.h"
#include "support/table.h"

typedef enum {
    HR_BLOCK_SECTION,
    HR_BLOCK_SUBSECTION,
    HR_BLOCK_PARAGRAPH,
    HR_BLOCK_WARNING,
    HR_BLOCK_ITEM,
    HR_BLOCK_CODE,
    HR_BLOCK_CHART,
    HR_BLOCK_TABLE
} hr_block_kind;

typedef struct {
    hr_block_kind kind;
    char *text; /* for a chart or a table, its caption */
    hr_chart *chart;
    hr_table *table;
} hr_block;

typedef struct {
    char *title;
    GArray *blocks;    /* hr_block */
    GPtrArray *charts; /* hr_chart, each with a name of its own */
    GHashTable *names;
} hr_document;

hr_document *hr_document_new(const char *title);
void hr_document_free(hr_document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_document, hr_document_free)

/* Adds a heading, paragraph, warning, list item or code. A heading that gets no content is dropped.
 */
void hr_document_add(hr_document *document, hr_block_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Takes `chart`, which may be NULL, and names it after its title. */
void hr_document_add_chart(hr_document *document, hr_chart *chart, const char *caption);
/* Takes `table`. One with no rows is dropped. */
void hr_document_add_table(hr_document *document, hr_table *table, const char *caption);
/* Call it after the last block. */
void hr_document_end(hr_document *document);

/* The page holds the charts, which it reads from `chart_folder`. */
bool hr_document_to_html(const hr_document *document, const char *chart_folder, GString *out,
                         GError **error);
/* Markdown links to them, as charts/NAME.svg. */
void hr_document_to_markdown(const hr_document *document, GString *out);

/* Writes DIRECTORY/report, and returns the path of its page for the caller to free. The charts of
 * an earlier report go; any other file stays. If drawing fails, the earlier report is untouched. */
char *hr_document_publish(const hr_document *document, const char *directory, GError **error);

/* Draws one chart into `path`, as `format`, with its script in PATH.gp and data in PATH.csv. */
bool hr_chart_publish(hr_chart *chart, const char *path, const char *format, GError **error);

#endif
