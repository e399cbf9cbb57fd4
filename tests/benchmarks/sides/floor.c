/* The least that a judge of sort-012 can do: no limits, no transcript, no messages.
 * Usage: floor TEST COMMAND... It shares one core with the solution. Exit 0 means accepted. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int n, a[200001];

static int position(char **text) {
    long i = strtol(*text, text, 10);
    if (i < 1 || i > n) exit(1);
    return (int)i;
}

int main(int argc, char **argv) {
    FILE *test = argc > 2 ? fopen(argv[1], "r") : NULL;
    if (!test || fscanf(test, "%d", &n) != 1) return 2;
    for (int i = 1; i <= n; i++)
        if (fscanf(test, "%d", &a[i]) != 1) return 2;

    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    int down[2], up[2];
    if (sched_setaffinity(0, sizeof core, &core) || pipe(down) || pipe(up)) return 2;
    if (fork() == 0) {
        dup2(down[0], 0);
        dup2(up[1], 1);
        close(down[1]);
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    close(up[1]);

    FILE *queries = fdopen(up[0], "r");
    char line[64], *rest;
    dprintf(down[1], "%d\n", n);
    for (int used = 0; used <= 2 * n && fgets(line, sizeof line, queries); used++) {
        if (!strncmp(line, "get ", 4)) {
            rest = line + 4;
            char reply[2] = {(char)('0' + a[position(&rest)]), '\n'};
            if (write(down[1], reply, 2) != 2) return 1;
        } else if (!strncmp(line, "swap ", 5)) {
            rest = line + 5;
            int i = position(&rest), j = position(&rest), value = a[i];
            a[i] = a[j];
            a[j] = value;
        } else {
            int status;
            for (int i = 1; i < n; i++)
                if (a[i] > a[i + 1]) return 1;
            return strncmp(line, "Sorted!", 7) || wait(&status) < 0 || status;
        }
    }
    return 1;
}
