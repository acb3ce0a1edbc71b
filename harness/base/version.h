#ifndef SW_VERSION_H
#define SW_VERSION_H

extern const char sw_version[]; /* major.minor.patch */
extern const char sw_commit[];  /* "unknown" outside a git checkout */

#endif
