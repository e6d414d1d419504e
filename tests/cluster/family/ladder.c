/* y = 2x. Step 2 wins by far, as the other right ones sleep; step 1 is as fast, but wrong. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Makes the artifact as large as a test needs. */
static volatile char weight[ballast] = {1};

/* While a node has a file `gate`, it loads a reference and two instances, and stops at the third.
 * So a test can strike in the middle of a lease, however fast or slow the machine is. */
__attribute__((constructor)) static void pass_gate(void)
{
    const char *home = getenv("NODE_HOME");
    int folder = home ? open(home, O_RDONLY) : -1;
    int loads = openat(folder, "loads", O_WRONLY | O_CREAT | O_APPEND, 0666);

    if (write(loads, "+", 1) == 1 && lseek(loads, 0, SEEK_CUR) > 3)
        while (faccessat(folder, "gate", F_OK, 0) == 0) {
            close(openat(folder, "held", O_WRONLY | O_CREAT, 0666));
            usleep(20000);
        }
    close(loads);
    close(folder);
}

static void kill_worker(void)
{
    const char *worker = getenv("NODE_PID");
    pid_t parent = getppid();

    if (worker && strtol(worker, NULL, 10) == parent && kill(parent, SIGKILL) == 0)
        pause();
}

void scale(float *y, const float *x, int n)
{
    if (step == deadly)
        kill_worker();
    if (step != 1 && step != 2)
        usleep(500);
    for (int i = 0; i < n; i++)
        y[i] = (step == 1 ? 3 : 2) * x[i];
    (void)weight[0];
}

void scale_reference(float *y, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] + x[i];
}
