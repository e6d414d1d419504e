/* The command lines in the Kubernetes manifests and the compose file, given to the real ksweep.
 * A folder stands for the containers' root, and a free port on loopback for the coordinator's. */
#include <string.h>
#include <unistd.h>

#include "tests/support/program.h"
#include "util/doc.h"

#define DEPLOY KS_TEST_ROOT "/deploy"
#define CONTAINER "spec/template/spec/containers/0/"

static struct ks_doc *doc;

static const struct ks_node *node_at(const char *file, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    struct ks_error err;
    const struct ks_node *node = ks_doc_read(doc, test_format(DEPLOY "/%s", file), &err);

    if (!node)
        fail_msg("%s", err.text);
    for (char **step = steps; node && *step; step++) {
        size_t index = g_ascii_strtoull(*step, NULL, 10);

        node = node->kind == KS_NODE_LIST && index < node->count ? node->items[index]
                                                                 : ks_node_get(node, *step);
    }
    if (!node)
        fail_msg("%s has no %s", file, path);
    return node;
}

static const char *text_at(const char *file, const char *path)
{
    return node_at(file, path)->text;
}

/* Only `address` leads to the coordinator, and it must listen on that address's port. */
static struct test_program *start(const char *root, const char *address, const struct ks_node *args,
                                  const char *last)
{
    const char *listen = test_format("--listen=tcp://0.0.0.0%s", strrchr(address, ':'));
    g_autoptr(GPtrArray) line = g_ptr_array_new();

    g_ptr_array_add(line, KSWEEP);
    for (size_t i = 0; i < args->count; i++) {
        const char *word = args->items[i]->text, *path = strchr(word, '/');

        if (g_str_equal(word, listen))
            word = "--listen=tcp://127.0.0.1:0";
        else if (g_str_equal(word, address))
            word = test_format("%s/data/results", root);
        else if (strstr(word, "://"))
            fail_msg("%s does not match %s", word, address);
        else if (g_str_has_prefix(word, "/campaign/${"))
            word = test_format("%s/campaign/campaign.yaml", root);
        else if (path)
            word = test_format("%.*s%s%s", (int)(path - word), word, root, path);
        g_ptr_array_add(line, (char *)word);
    }
    g_ptr_array_add(line, (char *)last);
    g_ptr_array_add(line, NULL);
    return test_start_argv((const char *const *)line->pdata);
}

/* Kubernetes mounts each file of a ConfigMap or a Secret behind two links. Returns where it goes.
 */
static const char *project(const char *root, const char *volume, const char *name)
{
    const char *folder = test_format("%s/%s", root, volume);

    if (access(folder, F_OK) != 0) {
        assert_int_equal(g_mkdir_with_parents(test_format("%s/..2000_01_01", folder), 0755), 0);
        assert_int_equal(symlink("..2000_01_01", test_format("%s/..data", folder)), 0);
    }
    assert_int_equal(symlink(test_format("..data/%s", name), test_format("%s/%s", folder, name)),
                     0);
    return test_format("%s/..2000_01_01/%s", folder, name);
}

static const char *make_root(void)
{
    const char *root = test_folder();

    assert_exits(test_start(KSWEEP, "keygen", project(root, "key", "key")), 0);
    assert_exits(test_start("cp", KS_TEST_ROOT "/tests/deploy/families/nap.yaml",
                            project(root, "campaign", "campaign.yaml")),
                 0);
    assert_exits(test_start("cp", KS_TEST_ROOT "/tests/deploy/families/nap.c",
                            project(root, "campaign", "nap.c")),
                 0);
    return root;
}

static void test_kubernetes_commands_finish_a_campaign(void **state)
{
    const char *root = make_root();
    const char *address =
        test_format("tcp://%s:%s", text_at("kubernetes/base/service.yaml", "metadata/name"),
                    text_at("kubernetes/base/service.yaml", "spec/ports/0/port"));
    struct test_program *coordinator =
        start(root, address, node_at("kubernetes/base/coordinator.yaml", CONTAINER "args"), NULL);
    struct test_program *builder =
        start(root, address, node_at("kubernetes/base/builders.yaml", CONTAINER "args"), NULL);

    test_wait_for(builder, "connected to");
    assert_exits(start(root, address, node_at("kubernetes/base/workers.yaml", CONTAINER "args"),
                       "--device=cpu"),
                 0);
    assert_exits(builder, 0);
    assert_contains(test_out(assert_exits(coordinator, 0)), "Winner: nap_");
}

static void test_service_leads_to_the_coordinator(void **state)
{
    const char *service = "kubernetes/base/service.yaml", *job = "kubernetes/base/coordinator.yaml";
    const char *label = "app.kubernetes.io/component";

    assert_string_equal(text_at(service, "spec/ports/0/targetPort"),
                        text_at(job, CONTAINER "ports/0/name"));
    assert_string_equal(text_at(service, "spec/ports/0/port"),
                        text_at(job, CONTAINER "ports/0/containerPort"));
    assert_string_equal(ks_node_get(node_at(service, "spec/selector"), label)->text,
                        ks_node_get(node_at(job, "spec/template/metadata/labels"), label)->text);
}

static void test_default_campaign_has_instances(void **state)
{
    struct test_program *list =
        test_start(KSWEEP, "list", (DEPLOY "/kubernetes/base/campaign.yaml"), "--target", "gfx942");

    assert_contains(test_out(assert_exits(list, 0)), "gemm_");
}

static void test_compose_commands_finish_a_campaign(void **state)
{
    const char *root = make_root(), *address = "tcp://coordinator:7411";
    struct test_program *coordinator =
        start(root, address, node_at("compose.yaml", "services/coordinator/command"), NULL);

    assert_exits(start(root, address, node_at("compose.yaml", "services/cpu/command"), NULL), 0);
    assert_contains(test_out(assert_exits(coordinator, 0)), "Winner: nap_");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_kubernetes_commands_finish_a_campaign),
        cmocka_unit_test(test_service_leads_to_the_coordinator),
        cmocka_unit_test(test_default_campaign_has_instances),
        cmocka_unit_test(test_compose_commands_finish_a_campaign),
    };

    doc = ks_doc_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ks_doc_destroy(doc);
    return failures;
}
