#ifndef SW_RESULTS_LOCK_H
#define SW_RESULTS_LOCK_H

#include "base/text.h"

/* Keeps a second command from writing a file. The lock is on FILE.lock, since FILE itself is replaced as it
 * grows. It ends with the process, so a file that a kill leaves behind blocks nothing. Start it as { 0 }. */
typedef struct {
    sw_text path;
    int fd;
    bool held;
} sw_lock;

/* SW_ERR_SYSTEM if another process holds it. A pipe or device needs no lock, and a file system that has no
 * locks is used without. Close the lock whatever the result. */
sw_status sw_lock_open(sw_lock *lock, const char *path, sw_diag *diag);
void sw_lock_close(sw_lock *lock);

#endif
