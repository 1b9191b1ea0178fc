/* What a web page, a chat or a word processor does to YAML that is copied from it. Each function
 * returns the cause and the cure, or NULL. The text is valid UTF-8. */
#ifndef HR_YAML_PASTE_H
#define HR_YAML_PASTE_H

/* For a line that the parser could not get past. */
const char *hr_paste_flaw_in_line(const char *line);

/* For a key or value with no quotes, which is valid YAML but would not mean what it shows. */
const char *hr_paste_flaw_in_plain_scalar(const char *text);

#endif
