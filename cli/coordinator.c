/* `coordinator`: a campaign for workers that connect over TCP. */
#include <string.h>

#include "cli/lead.h"
#include "proto/address.h"
#include "proto/client.h"
#include "util/file.h"

/* Workers that are given the campaign's folder find us through this, on whichever host we are. */
static int publish_address(struct ks_lead *lead, const char *advertised, struct ks_error *err)
{
    const char *endpoint = ks_coordinator_endpoint(lead->coordinator);
    bool is_everywhere =
        g_str_has_prefix(endpoint, "tcp://0.0.0.0:") || g_str_has_prefix(endpoint, "tcp://[::]:");
    const char *host = advertised ? advertised : is_everywhere ? g_get_host_name() : NULL;
    g_autofree char *address =
        host ? g_strconcat("tcp://", host, strrchr(endpoint, ':'), NULL) : g_strdup(endpoint);
    g_autofree char *line = g_strconcat(address, "\n", NULL);
    g_autofree char *notice = g_strconcat("listening at ", address, NULL);

    if (ks_file_write_text(lead->out, KS_ADDRESS_FILE, line, err) < 0)
        return -1;
    ks_lead_say(lead, notice);
    return 0;
}

static bool is_host(const char *text)
{
    g_autofree char *address = g_strconcat("tcp://", text, ":1", NULL);

    return ks_address_port(address) > 0;
}

int ks_coordinator_command(int argc, char **argv)
{
    g_auto(ks_lead) lead;
    const char *key_path = NULL, *advertised = NULL;
    struct ks_error err;

    ks_lead_init(&lead);
    lead.options.lease_s = 15;
    const char *path = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "FILE",
            "Lead a campaign for workers, which may join and leave at any time. Each device model\n"
            "among them gets its own rankings. Its address is also written to DIR/address.",
            "  ksweep coordinator gemm.yaml --listen tcp://0.0.0.0:7411 --key sweep.key --out "
            "results\n"
            "  ksweep coordinator gemm.yaml --listen tcp://0.0.0.0:0 --key sweep.key --time-limit "
            "4h\n",
            (const struct ks_flag[]){
                {"listen", KS_FLAG_TEXT, &lead.options.endpoint, "tcp://HOST:PORT",
                 "0.0.0.0 for all addresses; port 0 for a free one", .is_required = true},
                {"key", KS_FLAG_TEXT, &key_path, "KEYFILE", "from `ksweep keygen`",
                 .is_required = true},
                {"advertise", KS_FLAG_TEXT, &advertised, "HOST",
                 "the name in DIR/address (default: that of --listen, or this host's)"},
                {"lease", KS_FLAG_SPAN, &lead.options.lease_s, "SECONDS",
                 "the silence after which a worker loses its work (default: 15)"},
                {0}},
            lead.flags});

    if (ks_address_port(lead.options.endpoint) < 0)
        return ks_complain_of_usage("--listen takes tcp://HOST:PORT, not '%s'",
                                    lead.options.endpoint);
    if (advertised && !is_host(advertised))
        return ks_complain_of_usage("--advertise takes a host's name or address alone, not '%s'",
                                    advertised);
    if (lead.options.lease_s < 3 * KS_HEARTBEAT_S)
        return ks_complain_of_usage("--lease must be at least %g seconds", 3 * KS_HEARTBEAT_S);
    if (ks_key_load(key_path, &lead.options.key, &err) < 0 || ks_lead_load(&lead, path, &err) < 0 ||
        ks_lead_open(&lead, &err) < 0 || publish_address(&lead, advertised, &err) < 0)
        return ks_complain(&err);
    ks_lead_drive(&lead);
    return ks_lead_conclude(&lead);
}
