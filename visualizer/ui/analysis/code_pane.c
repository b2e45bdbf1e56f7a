/* code_pane.c: the text view, its colours, and the lines marked in it. */
#include "visualizer/ui/analysis/code_pane.h"

#include "visualizer/plot/layout/aerialvision.h"
#include "visualizer/ui/analysis/value_gutter.h"
#include "visualizer/ui/widgets/canvas.h"
#include "visualizer/ui/widgets/set_string.h"

typedef struct code_pane {
    GtkTextView *view;
    GtkTextBuffer *buffer;
    GtkSourceGutterRenderer *gutter;
    GtkTextTag *focus, *linked, *faint, *access, *control;
    GtkCssProvider *style;
    const Theme *theme; /* as last applied */
    char *file;
    char *text;
    bool has_text; /* if false, `text` is a message that says why */
    unsigned focus_line;
    guint seek_source;
    int cursor_top; /* the cursor line's y at the last hold_cursor */
    bool seeking;   /* the next frame brings the cursor into view */
    CodeHandler *picked;
    void *data;
    bool updating; /* the code is moving the cursor, so call no handler */
} CodePane;

static CodePane *pane_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "code-pane");
}

static void pane_free(void *data)
{
    CodePane *pane = data;
    g_object_unref(pane->style);
    g_free(pane->file);
    g_free(pane->text);
    g_free(pane);
}

static void set_tag_color(GtkTextTag *tag, const char *property, Color color)
{
    g_object_set(tag, property, &(GdkRGBA){color.red, color.green, color.blue, 1}, NULL);
}

static char *css_color(Color color)
{
    return gdk_rgba_to_string(&(GdkRGBA){color.red, color.green, color.blue, 1});
}

/* Sets the font size and the backgrounds, which GtkTextView takes only as CSS. The syntax colours
 * come from GtkSourceView's style scheme. */
static void apply_style(const CodePane *pane, const Theme *theme)
{
    int points = (int)aerialvision_source_font_size("codeFontSize");
    g_autofree char *background = css_color(theme->background), *panel = css_color(theme->panel);
    g_autofree char *css =
        g_strdup_printf("textview { font-size: %d%s; } textview text { background-color: %s; }"
                        "textview border { background-color: %s; }",
                        points > 0 ? points : 90, points > 0 ? "pt" : "%", background, panel);
    gtk_css_provider_load_from_data(pane->style, css, -1, NULL);
}

static void apply_theme(CodePane *pane)
{
    const Theme *theme = canvas_theme(GTK_WIDGET(pane->view));
    if (theme == pane->theme)
        return;
    pane->theme = theme;
    set_tag_color(pane->focus, "paragraph-background-rgba",
                  color_mix(theme->background, theme->accent, 0.3));
    set_tag_color(pane->linked, "paragraph-background-rgba",
                  color_mix(theme->background, theme->accent, 0.12));
    set_tag_color(pane->faint, "foreground-rgba", theme->muted);
    set_tag_color(pane->access, "foreground-rgba", theme->bad);
    set_tag_color(pane->control, "foreground-rgba", theme->good);
    gtk_source_buffer_set_style_scheme(
        GTK_SOURCE_BUFFER(pane->buffer),
        gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                   theme->dark ? "oblivion" : "tango"));
    apply_style(pane, theme);
}

static void on_mark_set(GtkTextBuffer *buffer, const GtkTextIter *iter, GtkTextMark *mark,
                        CodePane *pane)
{
    if (!pane->updating && pane->has_text && mark == gtk_text_buffer_get_insert(buffer))
        pane->picked(pane->data, (Place){pane->file, gtk_text_iter_get_line(iter) + 1});
}

static GtkTextIter cursor_of(const CodePane *pane)
{
    GtkTextIter cursor;
    gtk_text_buffer_get_iter_at_mark(pane->buffer, &cursor,
                                     gtk_text_buffer_get_insert(pane->buffer));
    return cursor;
}

static bool in_view(const CodePane *pane, const GtkTextIter *iter)
{
    GdkRectangle visible;
    int top, height;
    gtk_text_view_get_visible_rect(pane->view, &visible);
    gtk_text_view_get_line_yrange(pane->view, iter, &top, &height);
    /* Lines that GTK has not laid out yet have no height, so a line's y means nothing until it is
     * plausible for its line number. */
    bool placed = height > 0 && top >= gtk_text_iter_get_line(iter) * height / 2;
    return placed && top >= visible.y && top + height <= visible.y + visible.height;
}

static void tag_line(const CodePane *pane, GtkTextTag *tag, unsigned line)
{
    GtkTextIter start, end;
    gtk_text_buffer_get_iter_at_line(pane->buffer, &start, (int)line - 1);
    gtk_text_buffer_get_iter_at_line(pane->buffer, &end, (int)line);
    gtk_text_buffer_apply_tag(pane->buffer, tag, &start, &end);
}

/* GTK lays out a long file incrementally from the top, so the cursor's line moves as the lines
 * above it gain their height. This idle callback has the same priority as that layout, and scrolls
 * back to the cursor after each step, until the line stops moving. */
static gboolean hold_cursor(void *data)
{
    CodePane *pane = data;
    GtkTextIter cursor = cursor_of(pane);
    int before = pane->cursor_top;
    gtk_text_view_get_line_yrange(pane->view, &cursor, &pane->cursor_top, NULL);
    if (!in_view(pane, &cursor))
        gtk_text_view_scroll_to_iter(pane->view, &cursor, 0, TRUE, 1, 0.5);
    if (pane->cursor_top != before)
        return G_SOURCE_CONTINUE;
    gtk_widget_queue_draw(GTK_WIDGET(pane->view));
    pane->seek_source = 0;
    return G_SOURCE_REMOVE;
}

/* Scrolls to the cursor. Reapplying the tag makes GTK lay out the lines around it at once. */
static gboolean seek_cursor(void *data)
{
    CodePane *pane = data;
    GtkTextIter cursor = cursor_of(pane);
    if (pane->focus_line > 0 && !in_view(pane, &cursor)) {
        tag_line(pane, pane->focus, pane->focus_line);
        gtk_text_view_scroll_to_mark(pane->view, gtk_text_buffer_get_insert(pane->buffer), 0, TRUE,
                                     1, 0.5);
    }
    pane->cursor_top = -1;
    pane->seek_source = g_idle_add_full(GTK_TEXT_VIEW_PRIORITY_VALIDATE, hold_cursor, pane, NULL);
    return G_SOURCE_REMOVE;
}

/* A view knows its size only once drawn. */
static gboolean on_drawn(CodePane *pane)
{
    if (pane->seeking && !pane->seek_source)
        pane->seek_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, seek_cursor, pane, NULL);
    pane->seeking = false;
    return GDK_EVENT_PROPAGATE;
}

static void stop_seeking(CodePane *pane)
{
    g_clear_handle_id(&pane->seek_source, g_source_remove);
}

GtkWidget *code_pane_new(const char *name, CodeHandler *picked, void *data)
{
    GtkWidget *view = g_object_new(GTK_SOURCE_TYPE_VIEW, "name", name, "editable", FALSE,
                                   "monospace", TRUE, "tab-width", 4, "left-margin", 4, NULL);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view));
    g_object_set(buffer, "max-undo-levels", 0, "highlight-matching-brackets", FALSE, NULL);
    CodePane *pane = g_new(CodePane, 1);
    *pane = (CodePane){.view = GTK_TEXT_VIEW(view),
                       .buffer = buffer,
                       .gutter = value_gutter_attach(GTK_SOURCE_VIEW(view)),
                       .style = gtk_css_provider_new(),
                       .picked = picked,
                       .data = data};
    /* Where tags overlap, the one created later has priority. */
    pane->faint = gtk_text_buffer_create_tag(buffer, "faint", NULL);
    pane->access = gtk_text_buffer_create_tag(buffer, "access", NULL);
    pane->control = gtk_text_buffer_create_tag(buffer, "control", NULL);
    pane->linked = gtk_text_buffer_create_tag(buffer, "linked", NULL);
    pane->focus = gtk_text_buffer_create_tag(buffer, "focus", "scale", 1.0, NULL);
    gtk_style_context_add_provider(gtk_widget_get_style_context(view),
                                   GTK_STYLE_PROVIDER(pane->style),
                                   GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    g_signal_connect_swapped(view, "style-updated", G_CALLBACK(apply_theme), pane);
    g_signal_connect_swapped(view, "map", G_CALLBACK(apply_theme), pane);
    g_signal_connect_data(view, "draw", G_CALLBACK(on_drawn), pane, NULL,
                          G_CONNECT_AFTER | G_CONNECT_SWAPPED);
    g_signal_connect_swapped(view, "unmap", G_CALLBACK(stop_seeking), pane);
    g_signal_connect(buffer, "mark-set", G_CALLBACK(on_mark_set), pane);

    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "expand", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(scroller), view);
    g_object_set_data_full(G_OBJECT(scroller), "code-pane", pane, pane_free);
    return scroller;
}

static GtkTextTag *opcode_tag(const CodePane *pane, const char *opcode)
{
    static const char *const accesses[] = {"ld",       "ldu",      "st",   "atom", "red",
                                           "tex",      "tld4",     "suld", "sust", "cp",
                                           "ldmatrix", "stmatrix", NULL};
    static const char *const controls[] = {"bra",  "brx", "call",    "ret",
                                           "exit", "bar", "barrier", NULL};
    g_autofree char *name = g_strndup(opcode, strcspn(opcode, ".; \t"));
    if (g_strv_contains(accesses, name) && !g_str_has_prefix(opcode + strlen(name), ".param"))
        return pane->access;
    return g_strv_contains(controls, name) ? pane->control : NULL;
}

/* GtkSourceView has no PTX syntax, so this dims directives and comments, and colours memory
 * accesses and control flow. */
static void highlight_ptx(const CodePane *pane, const GPtrArray *lines)
{
    for (unsigned i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i], *text = line + strspn(line, " \t");
        if (*text == '/' || (*text == '.' && !strstr(text, ".entry") && !strstr(text, ".func")))
            tag_line(pane, pane->faint, i + 1);
        /* Skip a guard predicate, such as @%p1. */
        if (*text == '@') {
            text += strcspn(text, " \t");
            text += strspn(text, " \t");
        }
        GtkTextTag *tag = opcode_tag(pane, text);
        if (!tag)
            continue;
        GtkTextIter start, end;
        gtk_text_buffer_get_iter_at_line_offset(pane->buffer, &start, (int)i, (int)(text - line));
        end = start;
        gtk_text_iter_forward_chars(&end, (int)strcspn(text, "; \t"));
        gtk_text_buffer_apply_tag(pane->buffer, tag, &start, &end);
    }
}

/* GTK also ends a line at U+2029, which would put the lines after it out of step. */
static char *join_lines(const GPtrArray *lines)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "", (const char *)lines->pdata[i]);
    g_string_replace(text, "\u2029", " ", 0);
    return g_string_free(text, FALSE);
}

void code_pane_show(GtkWidget *widget, const Profile *profile, const char *file)
{
    CodePane *pane = pane_of(widget);
    const GPtrArray *lines = profile_text(profile, file);
    g_autofree char *text = lines  ? join_lines(lines)
                            : file ? g_strdup_printf("%s was not found.", file)
                                   : g_strdup("No file.");
    bool ptx = profile_is_ptx(profile, file);
    value_gutter_show(pane->gutter, NULL, -1, NULL);
    set_string(&pane->file, file);
    pane->has_text = lines != NULL;
    if (g_strcmp0(text, pane->text) == 0)
        return;
    set_string(&pane->text, text);
    pane->focus_line = 0;
    value_gutter_fit(pane->gutter, lines ? lines->len : 1);

    GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default();
    gtk_source_buffer_set_language(
        GTK_SOURCE_BUFFER(pane->buffer),
        lines && !ptx ? gtk_source_language_manager_get_language(languages, "cuda") : NULL);
    GtkTextIter start;
    pane->updating = true;
    gtk_text_buffer_set_text(pane->buffer, text, -1);
    gtk_text_buffer_get_start_iter(pane->buffer, &start);
    gtk_text_buffer_place_cursor(pane->buffer, &start);
    pane->updating = false;
    if (!lines)
        tag_line(pane, pane->faint, 1);
    else if (ptx)
        highlight_ptx(pane, lines);
}

const char *code_pane_file(GtkWidget *widget)
{
    return pane_of(widget)->file;
}

void code_pane_set_values(GtkWidget *widget, const LineTable *table, int column)
{
    CodePane *pane = pane_of(widget);
    value_gutter_show(pane->gutter, table, column, pane->has_text ? pane->file : NULL);
    gtk_widget_queue_draw(GTK_WIDGET(pane->view));
}

/* The cursor is left alone on its own line, where the user may be selecting text. */
static void go_to_line(CodePane *pane, unsigned line)
{
    GtkTextIter iter = cursor_of(pane);
    if (gtk_text_iter_get_line(&iter) != (int)line - 1) {
        gtk_text_buffer_get_iter_at_line(pane->buffer, &iter, (int)line - 1);
        pane->updating = true;
        gtk_text_buffer_place_cursor(pane->buffer, &iter);
        pane->updating = false;
    } else if (gtk_widget_has_focus(GTK_WIDGET(pane->view))) {
        return;
    }
    pane->seeking = true;
    gtk_widget_queue_draw(GTK_WIDGET(pane->view));
}

void code_pane_mark(GtkWidget *widget, unsigned focus, const GArray *linked)
{
    CodePane *pane = pane_of(widget);
    GtkTextIter start, end;
    gtk_text_buffer_get_bounds(pane->buffer, &start, &end);
    gtk_text_buffer_remove_tag(pane->buffer, pane->focus, &start, &end);
    gtk_text_buffer_remove_tag(pane->buffer, pane->linked, &start, &end);
    if (!pane->has_text)
        return;
    for (unsigned i = 0; linked && i < linked->len; i++)
        tag_line(pane, pane->linked, g_array_index(linked, unsigned, i));
    if (focus > 0)
        tag_line(pane, pane->focus, focus);
    if (focus > 0 && focus != pane->focus_line)
        go_to_line(pane, focus);
    pane->focus_line = focus;
}
