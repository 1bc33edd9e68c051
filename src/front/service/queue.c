/* Each place is a locked byte of one file. Beyond them, each waiter locks the byte numbered by the
 * time of its arrival. The kernel drops the locks of a job that dies. */
#include "front/service/queue.h"

#include "front/progress/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#define FIRST_TICKET ((off_t)1 << 32)
#define POLL_US 20000

static bool set_lock(int fd, int command, short type, off_t start, off_t length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return TEMP_FAILURE_RETRY(fcntl(fd, command, &range)) == 0;
}

static bool take_place(int fd, int places)
{
    for (int place = 0; place < places; place++)
        if (set_lock(fd, F_SETLK, F_WRLCK, place, 1))
            return true;
    return false;
}

bool queue_wait(const char *path, int places, int *lock, struct error *err)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    off_t earlier = (off_t)now.tv_sec * 1000000000 + now.tv_nsec;
    progress("waiting for a turn");
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*lock < 0 || !set_lock(*lock, F_SETLKW, F_WRLCK, FIRST_TICKET + earlier, 1) ||
        !set_lock(*lock, F_SETLKW, F_RDLCK, FIRST_TICKET, earlier))
        return fail_errno(err, "cannot join the queue in %s", path);
    while (!take_place(*lock, places))
        usleep(POLL_US);
    return set_lock(*lock, F_SETLK, F_UNLCK, FIRST_TICKET, 0) ||
           fail_errno(err, "cannot leave the queue in %s", path);
}
