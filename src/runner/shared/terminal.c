#include "runner/shared/terminal.h"

#include "common/files.h"

#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The main screen, a visible cursor, plain colours, and no reports of the mouse, focus or pastes.
 */
#define SCREEN_RESET "\033[?1047l\033[?25h\033[m\033[?1000;1002;1003;1004;1006;2004l\r\n"
#define QUIET_MS 100
#define MOST_DISCARDS 20

static struct termios callers_modes;
static bool seized;

void terminal_copy_size(int outer)
{
    struct winsize size = {.ws_row = 24, .ws_col = 80};
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) < 0)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    ioctl(outer, TIOCSWINSZ, &size);
}

bool terminal_create(int *outer, int *inner, struct error *err)
{
    int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    *outer = open("/dev/pts/ptmx", flags | O_NONBLOCK);
    if (*outer < 0 || ioctl(*outer, TIOCSPTLCK, &(int){0}) < 0 ||
        (*inner = ioctl(*outer, TIOCGPTPEER, flags)) < 0)
        return fail_errno(err, "cannot create the sandbox's terminal");
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) == 0)
        tcsetattr(*inner, TCSANOW, &modes);
    terminal_copy_size(*outer);
    return true;
}

void terminal_seize(void)
{
    /* A job in the background leaves the terminal to the shell. */
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if ((foreground > 0 && foreground != getpgrp()) || tcgetattr(STDIN_FILENO, &callers_modes) < 0)
        return;
    struct termios raw = callers_modes;
    cfmakeraw(&raw);
    seized = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
}

void terminal_release(bool cut_short)
{
    if (!seized)
        return;
    if (cut_short && isatty(STDOUT_FILENO))
        write_all(STDOUT_FILENO, SCREEN_RESET, strlen(SCREEN_RESET));
    /* A terminal answers some sequences as if with keys, and the caller's shell would read those.
     */
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    for (int i = 0; i < MOST_DISCARDS && poll(&input, 1, QUIET_MS) > 0; i++)
        tcflush(STDIN_FILENO, TCIFLUSH);
    tcsetattr(STDIN_FILENO, TCSANOW, &callers_modes);
}
