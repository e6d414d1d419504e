#include "report/html_shell.h"

#include <glib.h>

#include "util/embedded.h"

/* The files of one type, joined. The scripts then share one scope, and `start` runs last. */
static GString *join(const char *suffix)
{
    GString *text = g_string_new("\n");

    for (const struct ks_embedded *file = ks_page_files; file->path; file++)
        if (g_str_has_suffix(file->path, suffix))
            g_string_append(text, file->text);
    return text;
}

static GString *script(void)
{
    return g_string_append(join(".js"), "start();\n");
}

/* How a content security policy names an element's text. */
static char *policy_hash(const GString *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;

    g_checksum_update(checksum, (const guchar *)text->str, (gssize)text->len);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

void ks_html_write_start(FILE *out, bool is_live)
{
    g_autoptr(GString) style = join(".css"), code = script(), body = join(".html");
    g_autofree char *style_hash = policy_hash(style), *code_hash = policy_hash(code);

    (void)fprintf(out,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "script-src 'sha256-%s'; style-src 'sha256-%s'; img-src data:; connect-src '%s'; "
                  "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<link rel=\"icon\" href=\"data:,\">\n<title>ksweep</title>\n"
                  "<style>%s</style>\n</head>\n<body>%s",
                  code_hash, style_hash, is_live ? "self" : "none", style->str, body->str);
}

void ks_html_write_end(FILE *out)
{
    g_autoptr(GString) code = script();

    (void)fprintf(out, "<script type=\"module\">%s</script>\n</body>\n</html>\n", code->str);
}
