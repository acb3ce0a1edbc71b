#include "reports/results/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its last holder may have removed the file between our opening and locking it. */
static bool is_current(const sw_lock *lock)
{
    struct stat opened, named;
    return fstat(lock->fd, &opened) == 0 && stat(lock->path.data, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

sw_status sw_lock_open(sw_lock *lock, const char *path, sw_diag *diag)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return SW_OK;
    char *real = realpath(path, NULL);
    sw_text_format(&lock->path, "%s.lock", real ? real : path);
    free(real);
    SW_TRY(sw_text_status(&lock->path, diag));
    /* If the folder cannot be written, the writing of the file itself will say so. */
    while ((lock->fd = open(lock->path.data, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) >= 0) {
        bool busy = flock(lock->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        lock->held = !busy && is_current(lock);
        if (lock->held)
            break;
        close(lock->fd);
        if (busy) {
            sw_diag_set(diag, "locked: another run is writing here; wait for it, or give each run its own "
                              "--out, --json and --junit");
            sw_diag_file(diag, path);
            return SW_ERR_SYSTEM;
        }
    }
    return SW_OK;
}

void sw_lock_close(sw_lock *lock)
{
    struct stat info;
    if (lock->held && fstat(lock->fd, &info) == 0 && info.st_size == 0) /* one with contents is the user's */
        unlink(lock->path.data);
    if (lock->held)
        close(lock->fd);
    sw_text_close(&lock->path);
    lock->held = false;
}
