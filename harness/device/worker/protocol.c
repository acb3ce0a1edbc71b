#include "device/worker/protocol.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

typedef struct {
    uint64_t kind, size;
} header;

static bool send_all(int fd, const char *bytes, size_t size)
{
    while (size) {
        ssize_t sent = send(fd, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool sw_message_send(int fd, sw_message_kind kind, const void *bytes, size_t size)
{
    header head = { kind, size };
    return send_all(fd, (const char *)&head, sizeof head) && send_all(fd, bytes, size);
}

/* Waits are counted in ticks, not by the clock, so that a suspended run does not blame its worker. */
static bool receive_all(int fd, double seconds, char *bytes, size_t size)
{
    enum { TICKS_A_SECOND = 10 };
    for (uint64_t ticks = 0; size && (double)ticks < seconds * TICKS_A_SECOND;) {
        struct pollfd waiting = { .fd = fd, .events = POLLIN };
        if (poll(&waiting, 1, 1000 / TICKS_A_SECOND) <= 0) {
            ticks++;
            continue;
        }
        ssize_t got = recv(fd, bytes, size, 0);
        if (got <= 0)
            return false;
        bytes += got;
        size -= (size_t)got;
    }
    return size == 0;
}

bool sw_message_receive(int fd, double seconds, sw_message_kind *kind, sw_text *contents)
{
    header head;
    if (!receive_all(fd, seconds, (char *)&head, sizeof head))
        return false;
    *kind = (sw_message_kind)head.kind;
    while (head.size) {
        char chunk[1 << 16];
        size_t size = head.size < sizeof chunk ? head.size : sizeof chunk;
        if (!receive_all(fd, seconds, chunk, size))
            return false;
        sw_text_append(contents, chunk, size);
        head.size -= size;
    }
    return !contents->failed;
}
