#ifndef ZONETRACE_C_ERROR_H
#define ZONETRACE_C_ERROR_H

/* A C function that can fail returns 0 or -1, and takes a zt_error, which may be NULL, to say why.
 * A longer message is cut at the end of a character. */
typedef struct zt_error {
  char message[256];
} zt_error;

#endif
