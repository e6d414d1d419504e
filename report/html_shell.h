/* html_shell.h - the page around its data: the markup, styles and scripts of report/page/. */
#ifndef KS_HTML_SHELL_H
#define KS_HTML_SHELL_H
#include <stdbool.h>
#include <stdio.h>

/* The data goes between the two. Only a live page may make requests, and only to its server. */
void ks_html_write_start(FILE *out, bool is_live);
void ks_html_write_end(FILE *out);
#endif
