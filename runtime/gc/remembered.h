/* The tenured slots that have been given a young or recent object since the latest marking. While
 * all of them are known, the next marking may be a minor one, which traces only recent objects.
 * A program that writes many gives that up until its next whole marking. The world is stopped. */
#ifndef HR_GC_REMEMBERED_H
#define HR_GC_REMEMBERED_H

/* A marking has just ended. */
void hr_remembered_begin(void);

/* Comes before each young collection, which empties the logs. */
void hr_remembered_read_logs(void);

/* Logs the slots again, so that the young collection that starts a minor marking shades them. */
void hr_remembered_replay(void);

/* Gives up, and frees the table. */
void hr_remembered_stop(void);

#endif
