/* call_site.h: where the program made a call. Keeping one is cheap, and naming it is not. */
#pragma once

#include <glib.h>

enum { CALL_SITE_FRAMES = 7 };

typedef struct call_site {
    const char *callee;                   /* such as "cudaFree"; NULL if the site is not known */
    const void *frames[CALL_SITE_FRAMES]; /* return addresses, innermost first, and then NULLs */
} CallSite;

/* The site of a call to `callee` that is in progress on this thread, and returns to `caller`. */
CallSite call_site_here(const char *callee, const void *caller);

/* Appends "cudaFree at app.cu:12", which addr2line finds. For a program built without -g, it is
 * "cudaFree in main (app+0x8a3c)". */
void call_site_append(GString *text, const CallSite *site);
