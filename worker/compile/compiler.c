/* A compiler process: it does one request of messages.h at a time, for one plan at a time. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "generator/unit.h"
#include "util/blobs.h"
#include "util/child.h"
#include "worker/compile/builtin.h"
#include "worker/compile/cache.h"
#include "worker/compile/key.h"
#include "worker/compile/messages.h"
#include "worker/compile/mimic.h"
#include "worker/compile/module.h"
#include "worker/compile/pool.h"
#include "worker/compile/prelude.h"
#include "worker/compile/probe.h"
#include "worker/compile/rtc.h"
#include "worker/compile/scratch.h"
#include "worker/compile/sources.h"
#include "worker/compile/style.h"

/* Below the runners, but not so far that a host's other work starves the compilers. */
#define NICENESS 2
/* Run-time compilers leak, so a process is replaced after this much. */
#define MOST_COMPILES 400
#define MOST_RESIDENT_KIB (2L << 20)

#define SUPPORT_SOURCE "support/check.cu"
/* Stands for the id in the text that the id is made from. */
#define NO_ID "unit"

static const struct ks_resources unknown_resources = {-1, -1, -1};

/* The unit in hand, from its request to the next. */
struct unit {
    int64_t index;
    struct ks_project project;
    const struct ks_toolchain *toolchain;
    struct ks_message *own_toolchain; /* where the plan's does not suit it */
    char *folder;
};

struct compiler {
    struct ks_message *plan_message;
    const struct ks_compile_plan *plan;
    struct ks_family *family; /* NULL with the reason in `family_error` */
    struct ks_error family_error;
    struct ks_spec support;
    struct unit unit;
    double started_cpu_s;
    size_t unanswered; /* of the request's units */
    int compiles;
};

static double cpu_s(void)
{
    static const int whose[] = {RUSAGE_SELF, RUSAGE_CHILDREN};
    struct rusage usage;
    double total = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(whose); i++)
        if (getrusage(whose[i], &usage) == 0)
            total += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    return total;
}

static void answer(struct compiler *compiler, enum ks_compile_kind kind,
                   struct ks_compile_result result)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    /* The units of a batch share its cost. */
    result.compile_s = (cpu_s() - compiler->started_cpu_s) / (double)compiler->unanswered--;
    if (kind == KS_COMPILE_DONE)
        compiler->started_cpu_s += result.compile_s;
    result.is_spent = compiler->compiles >= MOST_COMPILES ||
                      (compiler->compiles && usage.ru_maxrss > MOST_RESIDENT_KIB);
    g_autoptr(GBytes) frame = ks_compile_encode(kind, &result);
    ks_parent_send(frame);
}

static void answer_failure(struct compiler *compiler, enum ks_verdict verdict, const char *log)
{
    /* When the host is at fault, the paths are what the user needs. */
    g_autofree char *tidy =
        verdict == KS_BROKEN ? g_strdup(log) : ks_log_tidy(log, compiler->plan->folder);
    g_autofree char *cause = ks_log_cause(tidy);

    answer(compiler, KS_COMPILE_DONE,
           (struct ks_compile_result){.verdict = verdict, .cause = cause, .log = tidy});
}

/* `run` is NULL if the record comes from the cache. */
static void answer_record(struct compiler *compiler, const struct ks_cache_record *record,
                          const struct ks_run *run)
{
    bool is_built = *record->artifact.blob;
    g_autofree char *cause = is_built ? NULL : ks_log_cause(record->log);

    answer(compiler, KS_COMPILE_DONE,
           (struct ks_compile_result){.verdict = is_built ? KS_COMPILED : KS_REJECTED,
                                      .cause = cause,
                                      .log = record->log,
                                      .artifact = record->artifact,
                                      .cached = !run,
                                      .peak_bytes = run && is_built ? run->peak_bytes : 0});
}

static bool answer_from_cache(struct compiler *compiler, const char *key)
{
    g_autoptr(ks_message) record = ks_cache_get(key, compiler->unit.toolchain->sources);

    if (record)
        answer_record(compiler, record->body, NULL);
    return record != NULL;
}

static void clear_unit(struct unit *unit)
{
    ks_message_destroy(unit->own_toolchain);
    g_free(unit->folder);
    *unit = (struct unit){0};
}

static void warm_up(const struct ks_compile_warm *warm)
{
    if (warm->backend == KS_BACKEND_CPU)
        return;
    if (!warm->is_early) {
        ks_rtc_open(warm->backend, &(struct ks_rtc){0}, NULL);
        return;
    }
    ks_rtc_warm(warm->backend);
    ks_mimic_warm();
}

static void drop_plan(struct compiler *compiler)
{
    clear_unit(&compiler->unit);
    g_clear_pointer(&compiler->family, ks_family_destroy);
    g_clear_pointer(&compiler->plan_message, ks_message_destroy);
}

static void take_plan(struct compiler *compiler, struct ks_message *message)
{
    const struct ks_compile_plan *plan = message->body;
    g_autofree char *temporary = g_build_filename(plan->folder, "tmp", NULL);
    struct ks_target target;

    drop_plan(compiler);
    compiler->plan_message = message;
    compiler->plan = plan;
    g_setenv("TMPDIR", temporary, TRUE);
    if (ks_target_parse(plan->arch, &target, &compiler->family_error) == 0)
        compiler->family = ks_family_open(&plan->spec, &target, &compiler->family_error);
}

static void take_unit(struct compiler *compiler, int64_t index)
{
    static const char *const none[] = {NULL};
    const struct ks_family_facts *facts = ks_family_facts(compiler->family);
    struct unit *unit = &compiler->unit;
    struct ks_recipe *recipe = &unit->project.recipe;
    bool is_support = index == KS_UNIT_SUPPORT && facts->target.backend != KS_BACKEND_CPU;

    clear_unit(unit);
    unit->index = index;
    unit->toolchain = &compiler->plan->toolchain;
    unit->folder = g_build_filename(compiler->plan->folder, is_support ? "ksweep" : "bundle", NULL);
    unit->project = (struct ks_project){unit->folder, &compiler->plan->spec, facts->target,
                                        ks_unit_recipe(compiler->family, index)};
    if (is_support) {
        unit->project.spec = &compiler->support;
        *recipe = (struct ks_recipe){SUPPORT_SOURCE, "", .flags = none, .include = none};
    }
}

static bool is_support(const struct compiler *compiler)
{
    return compiler->unit.project.spec == &compiler->support;
}

/* The support unit needs its own toolchain, as do a foreign baseline and a reference in another
 * language. */
static bool choose_toolchain(struct compiler *compiler, struct ks_run *run)
{
    const char *familys = ks_family_facts(compiler->family)->recipe.compiler;
    struct unit *unit = &compiler->unit;
    struct ks_project *project = &unit->project;

    if (!is_support(compiler) && !project->recipe.is_foreign &&
        ks_style_suits(&ks_styles[unit->toolchain->style], &project->target, &project->recipe))
        return true;
    unit->own_toolchain = ks_probe(project, run);
    if (!unit->own_toolchain && !ks_run_was_stopped(run) && is_support(compiler) && familys) {
        project->recipe.compiler = familys;
        unit->own_toolchain = ks_probe(project, run);
    }
    if (unit->own_toolchain)
        unit->toolchain = unit->own_toolchain->body;
    return unit->own_toolchain != NULL;
}

/* For g_free; or NULL with the reason in `run`. */
static char *text_of(const struct compiler *compiler, struct ks_batch batch, struct ks_run *run)
{
    const struct unit *unit = &compiler->unit;
    g_autofree char *source = g_build_filename(unit->folder, unit->project.recipe.source, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_error err;

    if (access(source, R_OK) < 0) {
        ks_run_fail(run, KS_BROKEN, "the scratch file %s has gone", source);
        return NULL;
    }
    if (is_support(compiler))
        g_string_append(text, "#include \"" SUPPORT_SOURCE "\"\n");
    else if (ks_batch_text(&batch, compiler->family, &unit->project, text, &err) < 0) {
        ks_run_fail(run, KS_REFUSED, "%s", err.text);
        return NULL;
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

static void probe_plan(struct compiler *compiler)
{
    const struct ks_project *project = &compiler->unit.project;
    struct ks_hash prelude = {""};
    g_auto(ks_run) run = {0};
    struct ks_error err;

    if (ks_scratch_fill(compiler->plan->folder, &compiler->plan->spec, &err) < 0) {
        answer_failure(compiler, KS_BROKEN, err.text);
        return;
    }
    take_unit(compiler, 0);
    if (ks_batch_check(project, &err) < 0 ||
        ks_source_check_macros(project, compiler->family, &err) < 0) {
        answer_failure(compiler, KS_REFUSED, err.text);
        return;
    }
    g_autoptr(ks_message) probed = ks_probe(project, &run);
    if (!probed ||
        (project->recipe.prelude && !ks_prelude_prepare(probed->body, project, &prelude, &run))) {
        answer_failure(compiler, run.verdict, run.log);
        return;
    }
    struct ks_compile_result result = {.toolchain = *(struct ks_toolchain *)probed->body};
    result.toolchain.prelude = prelude.hex;
    answer(compiler, KS_COMPILE_DONE, result);
}

static void find_key(struct compiler *compiler, int64_t index)
{
    struct unit *unit = &compiler->unit;
    g_auto(ks_run) run = {0};
    struct ks_hash key;

    take_unit(compiler, index);
    g_autofree char *text =
        text_of(compiler, (struct ks_batch){&(struct ks_keyed_unit){index, NO_ID}, 1}, &run);
    if (!text || !choose_toolchain(compiler, &run) ||
        !ks_unit_key(unit->toolchain, &unit->project, text, &key, &run))
        answer_failure(compiler, run.verdict, run.log);
    else if (!answer_from_cache(compiler, key.hex))
        answer(compiler, KS_COMPILE_KEYED, (struct ks_compile_result){.artifact.id = key.hex});
}

/* Those that load a precompiled header, for g_free; or NULL. */
static char *faster_flags(const struct compiler *compiler)
{
    const struct unit *unit = &compiler->unit;

    if (unit->project.recipe.prelude)
        return ks_prelude_flags(unit->toolchain, &unit->project);
    /* Making it pays only after some compiles, so not for a process's first. */
    return unit->own_toolchain
               ? NULL
               : ks_builtin_flags(unit->toolchain, &unit->project, compiler->compiles > 0);
}

static void run_compiler(struct compiler *compiler, const struct ks_compile_order *order,
                         struct ks_batch *batch, struct ks_run *run)
{
    const struct unit *unit = &compiler->unit;
    struct ks_toolchain toolchain = *unit->toolchain;
    g_autofree char *flags = order->is_plain ? NULL : faster_flags(compiler);

    batch->is_precompiled = flags != NULL;
    if (flags)
        toolchain.flags = flags;
    g_autofree char *text = text_of(compiler, *batch, run);
    if (text)
        ks_toolchain_compile(&toolchain, &unit->project, text, false, run);
    compiler->compiles++;
    if (!ks_headers_are_pinned(&unit->project, &toolchain.pin))
        ks_run_fail(run, KS_BROKEN, "a header in an include folder changed during the run");
}

/* Fill in the symbol and resources of what was built, or make the run a failure. */
static void inspect(const struct compiler *compiler, const struct ks_batch *batch,
                    struct ks_run *run, struct ks_artifact *artifact)
{
    const struct ks_recipe *recipe = &compiler->unit.project.recipe;
    struct ks_bytes code = {run->output, run->size};
    struct ks_error err;

    if (recipe->is_library) {
        /* A kernel whose name lacks the unit's namespace is its own only if the unit is alone. */
        artifact->resources = ks_library_resources(code, artifact->id, run->log);
        if (artifact->resources.registers < 0 && batch->count == 1)
            artifact->resources = ks_library_resources(code, "", run->log);
    } else if (is_support(compiler))
        artifact->symbol = "";
    else if (ks_module_inspect(code, recipe, run->log, artifact, &err) < 0)
        ks_run_fail(run, KS_REJECTED, "%s", err.text);
}

/* Cache and answer for one unit of the batch. `blob` is "" until the run's output has been kept. */
static void conclude(struct compiler *compiler, const struct ks_batch *batch, const char *key,
                     struct ks_run *run, struct ks_hash *blob)
{
    const struct unit *unit = &compiler->unit;
    g_autofree char *enclosed_symbol = g_strconcat(KS_CALL_SYMBOL "_", key, NULL);
    const char *symbol = unit->project.recipe.prelude ? enclosed_symbol : KS_CALL_SYMBOL;
    struct ks_cache_record record = {.artifact = {blob->hex, key, symbol, unknown_resources},
                                     .sources = unit->toolchain->sources};
    struct ks_error err;

    if (run->verdict == KS_COMPILED)
        inspect(compiler, batch, run, &record.artifact);
    if (run->verdict != KS_COMPILED && run->verdict != KS_REJECTED) {
        answer_failure(compiler, run->verdict, run->log);
        return;
    }
    bool is_built = run->verdict == KS_COMPILED;
    g_autofree char *log = is_built ? NULL : ks_log_tidy(run->log, compiler->plan->folder);
    record.log = log;
    if ((is_built && !*blob->hex && ks_blob_put(run->output, run->size, blob, &err) < 0) ||
        ks_cache_put(&record, &err) < 0)
        ks_run_fail(run, KS_BROKEN, "%s", err.text);
    if (run->verdict == KS_BROKEN)
        answer_failure(compiler, KS_BROKEN, run->log);
    else
        answer_record(compiler, &record, run);
}

static void compile(struct compiler *compiler, const struct ks_compile_order *order)
{
    struct ks_batch batch = {order->units, order->count};
    enum ks_blame blames[KS_MOST_BATCHED];
    struct ks_hash blob = {""};
    g_auto(ks_run) run = {0};

    compiler->unanswered = order->count;
    if (!compiler->unit.folder || compiler->unit.index != order->units->unit)
        take_unit(compiler, order->units->unit);
    /* A twin may have finished since the cache was last asked. */
    while (batch.count && answer_from_cache(compiler, batch.units->key))
        batch = (struct ks_batch){batch.units + 1, batch.count - 1};
    if (!batch.count)
        return;
    run_compiler(compiler, order, &batch, &run);
    ks_batch_blame(&batch, &run, blames);
    for (size_t i = 0; i < batch.count; i++)
        if (blames[i] == KS_BLAME_FINAL)
            conclude(compiler, &batch, batch.units[i].key, &run, &blob);
        else
            answer(compiler, KS_COMPILE_DONE,
                   (struct ks_compile_result){.verdict = run.verdict, .blame = blames[i]});
}

static void serve(struct compiler *compiler, GBytes *frame)
{
    g_autoptr(ks_message) message =
        ks_decode(ks_compile_layouts, KS_COMPILE_KINDS, g_bytes_get_data(frame, NULL),
                  g_bytes_get_size(frame), NULL);

    g_assert(message && (compiler->plan || message->kind == KS_COMPILE_WARM ||
                         message->kind == KS_COMPILE_PLAN));
    /* A compile's cost includes its key's. */
    if (message->kind != KS_COMPILE_COMPILE)
        compiler->started_cpu_s = cpu_s();
    compiler->unanswered = 1;
    if (message->kind == KS_COMPILE_WARM)
        warm_up(message->body);
    else if (message->kind == KS_COMPILE_PLAN)
        take_plan(compiler, g_steal_pointer(&message));
    else if (!compiler->family)
        answer_failure(compiler, KS_REFUSED, compiler->family_error.text);
    else if (message->kind == KS_COMPILE_PROBE)
        probe_plan(compiler);
    else if (message->kind == KS_COMPILE_UNIT)
        find_key(compiler, *(int64_t *)message->body);
    else
        compile(compiler, message->body);
}

int ks_compiler_main(void)
{
    ks_parent_attach("ksweep-compile");
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    /* Failures are told apart by their words. */
    g_setenv("LC_ALL", "C", TRUE);
    /* hiprtc's own cache would only repeat ours. */
    g_setenv("AMD_COMGR_CACHE", "0", FALSE);
    /* hiprtc crashes on a target that it does not know, which is no reason to fill the disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    g_autoptr(GArray) files = ks_support_files();
    struct compiler compiler = {.support = {"", (struct ks_file *)(void *)files->data, files->len}};
    for (GBytes *frame; (frame = ks_parent_receive()); g_bytes_unref(frame))
        serve(&compiler, frame);
    drop_plan(&compiler);
    return 0;
}
