// The app's executable. macOS gives a permission to the program that it launched, on behalf of all that program's
// children, and wants that program to be native. So this starts Python, and stays for as long as Python runs.

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

extern char **environ;
static pid_t child;

static void pass_on(int number) { kill(child, number); }

int main(int count, char **arguments) {
    char given[PATH_MAX] = "/proc/self/exe", self[PATH_MAX], python[2 * PATH_MAX], script[2 * PATH_MAX];
#ifdef __APPLE__
    uint32_t size = sizeof given;
    _NSGetExecutablePath(given, &size);
#endif
    if (!realpath(given, self)) {
        perror("JARVIS can't find itself");
        return 1;
    }
    const char *folder = dirname(strdup(self));
    snprintf(python, sizeof python, "%s/../Resources/python/bin/python3", folder);
    snprintf(script, sizeof script, "%s/../Resources/bootstrap.py", folder);
    // -B keeps Python from writing in the bundle.
    char *command[] = {python, "-I", "-B", script, self, count > 1 ? arguments[1] : NULL, NULL};
    if ((errno = posix_spawn(&child, python, NULL, NULL, command, environ))) {
        perror("JARVIS's Python can't be started");
        return 1;
    }
    signal(SIGTERM, pass_on);
    signal(SIGINT, pass_on);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
