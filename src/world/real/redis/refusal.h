/* What a Redis server's error replies mean to the person who runs the sale. */
#pragma once

/*
 * The cause and the fix, as a new string that follows the server's name; or NULL if the error is
 * the command's own, as a mistake in a script is.
 */
char *refusal_explain(const char *error_text);
