#include "tests/coordinator/sim.h"

#include <math.h>

#include "util/file.h"

#define STEP_S 0.02

struct sim_session {
    struct sim_node *node;
    int life;
    struct ks_member *member;
    GQueue up, down;     /* struct ks_message, with their kinds */
    GHashTable *plans;   /* as announced */
    GHashTable *in_hand; /* measure leases, by id */
    double heard_s;
    int64_t taken;
};

/* The scheduler's has_blob takes no context. */
static struct sim *current;

static bool has_blob(const char *blob)
{
    return sim_has_blob(current, blob);
}

static void post(GQueue *queue, enum ks_kind kind, const void *body)
{
    struct ks_message *message = ks_message_copy(ks_layouts[kind], body);

    message->kind = kind;
    g_queue_push_tail(queue, message);
}

static const struct ks_plan_notice *plan_of(const struct sim_session *session, int64_t plan)
{
    return ((struct ks_message *)g_hash_table_lookup(session->plans, GSIZE_TO_POINTER(plan)))->body;
}

static void send_down(void *data, void *to, enum ks_kind kind, const void *body)
{
    struct sim *sim = data;
    struct sim_session *session = to;

    if (kind == KS_PLAN) {
        g_hash_table_insert(session->plans,
                            GSIZE_TO_POINTER(((const struct ks_plan_notice *)body)->plan),
                            ks_message_copy(ks_layouts[kind], body));
    } else if (kind == KS_BUILD) {
        audit_grant(sim, session, plan_of(session, ((const struct ks_build_lease *)body)->plan),
                    body);
    } else if (kind == KS_MEASURE) {
        audit_measure(sim, body);
        g_hash_table_insert(session->in_hand,
                            GSIZE_TO_POINTER(((const struct ks_measure_lease *)body)->lease),
                            ks_message_copy(ks_layouts[kind], body));
    } else if (kind == KS_NOTICE) {
        audit_notice(sim, session->node, ((const struct ks_note *)body)->text);
    }
    post(&session->down, kind, body);
}

void sim_send_up(void *data, enum ks_kind kind, const void *body)
{
    struct sim_node *node = data;

    if (node->session)
        post(&node->session->up, kind, body);
}

static void say(void *sim, const char *text)
{
    g_string_append_printf(((struct sim *)sim)->said, "%s\n", text);
}

static void free_session(void *data)
{
    struct sim_session *session = data;

    if (session->node->session == session)
        session->node->session = NULL;
    g_queue_clear_full(&session->up, (GDestroyNotify)ks_message_destroy);
    g_queue_clear_full(&session->down, (GDestroyNotify)ks_message_destroy);
    g_hash_table_unref(session->plans);
    g_hash_table_unref(session->in_hand);
    g_free(session);
}

/* A store in memory spares a thousand runs their waits for the disk. */
static const char *make_folder(struct sim *sim)
{
    g_autofree char *folder = g_strdup("/dev/shm/ksweep-sim-XXXXXX");

    return g_mkdtemp(folder) ? g_string_chunk_insert(sim->texts, folder) : test_folder();
}

struct sim *sim_create(guint32 seed, const struct puppet_family *first,
                       const struct puppet_family *second)
{
    struct sim *sim = current = g_new0(struct sim, 1);
    struct ks_error err;

    sim->texts = g_string_chunk_new(4096);
    sim->folder = make_folder(sim);
    g_autofree char *path = puppet_write_family(sim->folder, first);
    g_autofree char *other = second ? puppet_write_family(sim->folder, second) : NULL;
    g_autofree char *both = g_build_filename(sim->folder, "both.yaml", NULL);
    if (second) {
        g_autofree char *text = g_strdup_printf("sweeps: [{family: %s.yaml}, {family: %s.yaml}]\n",
                                                first->name, second->name);

        assert_succeeds(ks_file_write(both, text, strlen(text), &err), err);
    }
    if (!(sim->campaign = ks_campaign_load(second ? both : path, &err)))
        fail_msg("%s", err.text);
    sim->splits = first->splits;
    sim->instances = first->variants * first->splits;
    sim->limits = (struct ks_limits){.timeout_s = 2, .seed = 1};
    sim->item_s = sim->setup_s = sim->compile_s = sim->commit_every_s = 0.1;
    sim->restart_s = SIM_SILENCE_S + 1;
    sim->random = g_rand_new_with_seed(seed);
    sim->sessions = g_ptr_array_new_with_free_func(free_session);
    sim->said = g_string_new(NULL);
    sim->lease_sizes = g_array_new(FALSE, FALSE, sizeof(int));
    sim->units = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    sim->safe = g_hash_table_new(NULL, NULL);
    sim->doubted = g_hash_table_new(NULL, NULL);
    sim->unsaved = g_array_new(FALSE, FALSE, sizeof(gpointer));
    return sim;
}

void sim_destroy(struct sim *sim)
{
    sim_kill_coordinator(sim, 0);
    for (int i = 0; i < sim->node_count; i++)
        puppet_destroy(sim->nodes[i].puppet);
    ks_campaign_destroy(sim->campaign);
    ks_file_remove_tree(sim->folder);
    g_rand_free(sim->random);
    g_string_chunk_free(sim->texts);
    g_ptr_array_unref(sim->sessions);
    g_string_free(sim->said, TRUE);
    g_array_unref(sim->lease_sizes);
    g_hash_table_unref(sim->units);
    g_hash_table_unref(sim->safe);
    g_hash_table_unref(sim->doubted);
    g_array_unref(sim->unsaved);
    g_free(sim);
}

struct sim_node *sim_add_node(struct sim *sim, int jobs, int devices)
{
    struct sim_node *node = &sim->nodes[sim->node_count++];

    *node = (struct sim_node){.sim = sim,
                              .compiler = SIM_COMPILER,
                              .jobs = jobs,
                              .device_count = devices,
                              .name = test_format("node%d", sim->node_count)};
    for (int i = 0; i < devices; i++)
        node->devices[i] = (struct sim_device){.bias = 1, .slowness = 1};
    return node;
}

void sim_kill_coordinator(struct sim *sim, double span_s)
{
    g_ptr_array_set_size(sim->sessions, 0);
    g_clear_pointer(&sim->scheduler, ks_scheduler_destroy);
    g_clear_pointer(&sim->store, ks_store_close);
    audit_kill(sim);
    sim->down_until_s = sim->now_s + span_s;
}

void sim_cut(struct sim_node *node, double span_s)
{
    node->session = NULL;
    node->cut_until_s = node->sim->now_s + span_s;
}

void sim_kill(struct sim_node *node, double span_s)
{
    node->session = NULL;
    node->is_doomed = false;
    g_clear_pointer(&node->puppet, puppet_destroy);
    node->down_until_s = fmax(node->down_until_s, node->sim->now_s + span_s);
}

static void start_coordinator(struct sim *sim)
{
    struct ks_error err;

    if (!(sim->store = ks_store_open(sim->folder, &err)))
        fail_msg("%s", err.text);
    struct ks_scheduler_options options = {.campaign = sim->campaign,
                                           .store = sim->store,
                                           .limits = sim->limits,
                                           .has_one_worker = sim->has_one_worker,
                                           .first_lease = ++sim->starts << 32,
                                           .owner = sim,
                                           .send = send_down,
                                           .say = say,
                                           .has_blob = has_blob};
    if (!(sim->scheduler = ks_scheduler_create(&options, sim->now_s, &err)))
        fail_msg("%s", err.text);
}

static void count_loss(void *id, void *message, void *sim)
{
    const struct ks_measure_lease *lease = ((struct ks_message *)message)->body;

    for (size_t i = 0; i < lease->entry_count; i++)
        ((struct sim *)sim)->losses[lease->entries[i].instance]++;
}

static void close_session(struct sim *sim, struct sim_session *session, bool vanished)
{
    struct ks_error err;

    assert_succeeds(ks_scheduler_leave(sim->scheduler, session->member, vanished, &err), err);
    audit_leave(sim, vanished, session);
    if (vanished)
        g_hash_table_foreach(session->in_hand, count_loss, sim);
    g_ptr_array_remove(sim->sessions, session);
}

static void open_session(struct sim *sim, struct sim_node *node)
{
    static const char *const addresses[SIM_DEVICES] = {"gpu0", "gpu1", "gpu2", "gpu3"};
    struct sim_session *session = g_new(struct sim_session, 1);
    struct ks_device_info devices[SIM_DEVICES];
    struct ks_error err;

    for (guint i = sim->sessions->len; i-- > 0;) {
        struct sim_session *earlier = sim->sessions->pdata[i];

        if (earlier->node == node && earlier->life == node->lives)
            close_session(sim, earlier, false);
    }
    *session = (struct sim_session){
        .node = node,
        .life = node->lives,
        .heard_s = sim->now_s,
        .plans = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ks_message_destroy),
        .in_hand = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ks_message_destroy)};
    g_ptr_array_add(sim->sessions, node->session = session);
    for (int i = 0; i < node->device_count; i++)
        devices[i] = (struct ks_device_info){sim_models[node->model], addresses[i], "driver"};
    puppet_take(node->puppet, KS_WELCOME, NULL, node->clock_s);
    struct ks_hello hello = {"", node->name, node->jobs, devices, (size_t)node->device_count};
    if (!(session->member = ks_scheduler_join(sim->scheduler, &hello, session, &err)))
        fail_msg("%s", err.text);
}

static struct ks_message *receive(struct sim *sim, GQueue *queue)
{
    bool is_delayed =
        queue->length && sim->has_slow_network && g_rand_int_range(sim->random, 0, 4) == 0;

    return is_delayed ? NULL : g_queue_pop_head(queue);
}

static void step_node(struct sim *sim, struct sim_node *node)
{
    if (sim->now_s < node->down_until_s || sim->now_s < node->frozen_until_s)
        return;
    if (!node->puppet) {
        node->puppet = puppet_create(node->jobs, (size_t)node->device_count, node->compiler,
                                     &sim_physics, node);
        node->lives++;
    }
    if (!node->session && sim->scheduler && sim->now_s >= node->cut_until_s)
        open_session(sim, node);
    node->clock_s += STEP_S;
    if (node->session)
        node->session->heard_s = sim->now_s;
    for (struct ks_message *message;
         node->session && (message = receive(sim, &node->session->down));
         ks_message_destroy(message))
        puppet_take(node->puppet, message->kind, message->body, node->clock_s);
    puppet_advance(node->puppet, node->clock_s);
    if (node->is_doomed) {
        sim->deaths++;
        sim_kill(node, sim->restart_s);
    }
}

static int hear(struct sim *sim, struct sim_session *session)
{
    /* What a killed worker had sent still arrives, and what a cut one had sent does not. */
    if (session->node->session != session && session->node->puppet)
        return 0;
    for (struct ks_message *next; (next = receive(sim, &session->up));) {
        g_autoptr(ks_message) message = next;
        const struct ks_results *results = message->body;
        const struct ks_built *built = message->body;

        if (message->kind == KS_BUILT)
            audit_built(sim, plan_of(session, built->plan), built);
        if (message->kind == KS_RESULTS) {
            audit_results(sim, session->node, results);
            session->taken = results->serial;
            if (results->last)
                g_hash_table_remove(session->in_hand, GSIZE_TO_POINTER(results->lease));
        }
        if (ks_scheduler_take(sim->scheduler, session->member, message->kind, message->body,
                              sim->now_s, &sim->failure) < 0)
            return -1;
    }
    return 0;
}

static void commit(struct sim *sim)
{
    struct ks_error err;

    assert_succeeds(ks_store_commit(sim->store, &err), err);
    audit_commit(sim);
    sim->committed_s = sim->now_s;
    for (guint i = 0; i < sim->sessions->len; i++) {
        struct sim_session *session = sim->sessions->pdata[i];

        if (session->taken)
            post(&session->down, KS_BEAT, &(struct ks_beat){session->taken});
        session->taken = 0;
    }
}

bool sim_step(struct sim *sim)
{
    sim->now_s += STEP_S;
    if (!sim->scheduler && sim->now_s >= sim->down_until_s)
        start_coordinator(sim);
    for (int i = 0; i < sim->node_count; i++)
        step_node(sim, &sim->nodes[i]);
    if (!sim->scheduler)
        return true;
    for (guint i = sim->sessions->len; i-- > 0;) {
        struct sim_session *session = sim->sessions->pdata[i];

        if (hear(sim, session) < 0)
            return false;
        if (sim->now_s - session->heard_s > SIM_SILENCE_S)
            close_session(sim, session, true);
    }
    if (ks_scheduler_dispatch(sim->scheduler, sim->now_s, &sim->failure) < 0)
        return false;
    bool is_done = ks_scheduler_is_done(sim->scheduler);
    if (is_done || sim->now_s - sim->committed_s >= sim->commit_every_s)
        commit(sim);
    return !is_done;
}

void sim_run_for(struct sim *sim, double span_s)
{
    for (double end_s = sim->now_s + span_s; sim->now_s < end_s;)
        assert_true(sim_step(sim));
}

double sim_finish(struct sim *sim)
{
    double start_s = sim->now_s;

    while (sim_step(sim)) {
        if (sim->now_s - start_s < SIM_PATIENCE_S || !sim->scheduler)
            continue;
        GString *text = sim->said;
        struct ks_progress progress = sim_progress(sim);

        ks_scheduler_describe_fleet(sim->scheduler, text);
        ks_progress_describe(&progress, true, text);
        fail_msg("the campaign does not end:\n%s", text->str + MAX(text->len, 800) - 800);
    }
    if (sim->failure.code)
        fail_msg("%s", sim->failure.text);
    return sim->now_s - start_s;
}
