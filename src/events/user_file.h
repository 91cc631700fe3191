/* Text files as people write them: user-defined events, tables and metrics. Results are PAPI codes.
 */
#ifndef TALLY_EVENTS_USER_FILE_H
#define TALLY_EVENTS_USER_FILE_H

#include <stdbool.h>

enum { MAX_USER_FILE_MIB = 4 };

/* Stores a new string, which must be freed whatever the result. The cause does not name the file.
 */
int user_file_read(const char *path, char **text);

/* Cuts the next line out of the text, without its end or a byte order mark. NULL after the last. */
char *user_file_next_line(char **text);

/* In place: leaves single blanks between the line's words, and nothing of a comment line. */
char *user_file_tidy_line(char *line);

/* Cuts off a comment at the end of a tidy line. */
char *user_file_cut_comment(char *line);

/* Whether some line of the text begins with that word. */
bool user_file_has_keyword(const char *text, const char *keyword);

/* `is_loose`: it lies in the folder itself, so only its content tells what kind of file it is. */
typedef int data_path_visitor(const char *path, bool is_loose, void *context);

/* Visits FOLDER/KIND/NAME.txt and FOLDER/NAME.txt for each folder of TALLY_DATA_PATH, in order. */
int data_path_visit(const char *kind, data_path_visitor *visit, void *context);

#endif
