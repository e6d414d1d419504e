/* `keygen`: the secret that a cluster's nodes share. */
#include "cli/command.h"
#include "proto/key.h"

int ks_keygen_command(int argc, char **argv)
{
    struct ks_error err;
    const char *path = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "KEYFILE",
            "Write a new key that only you can read. Give the same file to the coordinator and\n"
            "its workers. Whoever holds it can run code on those workers.",
            "  ksweep keygen sweep.key\n"});

    return ks_key_generate(path, &err) < 0 ? ks_complain(&err) : KS_EXIT_DONE;
}
