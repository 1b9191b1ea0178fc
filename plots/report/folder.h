/* Puts a document on disk. */
#ifndef HR_REPORT_FOLDER_H
#define HR_REPORT_FOLDER_H

#include "report/document.h"

/* Writes DIRECTORY/report, and returns the path of its page for the caller to free. The charts of
 * an earlier report go; any other file stays. If drawing fails, the earlier report is untouched. */
char *hr_document_publish(const hr_document *document, const char *directory, GError **error);

/* Draws one chart into `path`, as `format`, with its script in PATH.gp and data in PATH.csv. */
bool hr_chart_publish(hr_chart *chart, const char *path, const char *format, GError **error);

#endif
