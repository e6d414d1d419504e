/* runner.h - the process that runs kernels on one device. It holds no results and no network
 * socket, so it may crash or be killed at any time. */
#ifndef KS_RUNNER_H
#define KS_RUNNER_H

/* The program must run this when its argv[1] is KS_RUNNER_ROLE. */
#define KS_RUNNER_ROLE "_runner"
int ks_runner_main(void);
#endif
