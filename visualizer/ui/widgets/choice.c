/* choice.c: a GtkComboBoxText with a callback and a list of options. */
#include "visualizer/ui/widgets/choice.h"

#include <stdbool.h>

enum { MOST_CHARACTERS = 36, TAIL_CHARACTERS = 10 };

typedef struct choice_state {
    ChoiceHandler *chosen;
    void *data;
    GPtrArray *options;
} ChoiceState;

static void choice_free(void *data)
{
    ChoiceState *choice = data;
    g_ptr_array_unref(choice->options);
    g_free(choice);
}

static void on_changed(GtkComboBox *box, const ChoiceState *choice)
{
    g_autofree char *id = g_strdup(gtk_combo_box_get_active_id(box));
    if (id)
        choice->chosen(choice->data, id);
}

GtkWidget *choice_new(const char *tooltip, ChoiceHandler *chosen, void *data)
{
    GtkWidget *box = gtk_combo_box_text_new();
    ChoiceState *choice = g_new(ChoiceState, 1);
    *choice = (ChoiceState){chosen, data, options_new()};
    g_object_set_data_full(G_OBJECT(box), "choice", choice, choice_free);
    g_signal_connect(box, "changed", G_CALLBACK(on_changed), choice);
    gtk_widget_set_tooltip_text(box, tooltip);
    atk_object_set_name(gtk_widget_get_accessible(box), tooltip);
    gtk_widget_set_no_show_all(box, TRUE);
    return box;
}

GPtrArray *options_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* A long title loses its middle, where C++ names differ least. */
static char *shortened(const char *title)
{
    g_autofree char *valid = g_utf8_make_valid(title, -1);
    long length = g_utf8_strlen(valid, -1);
    if (length <= MOST_CHARACTERS)
        return g_steal_pointer(&valid);
    g_autofree char *head = g_utf8_substring(valid, 0, MOST_CHARACTERS - TAIL_CHARACTERS);
    return g_strconcat(head, "…", g_utf8_offset_to_pointer(valid, length - TAIL_CHARACTERS), NULL);
}

void options_add(GPtrArray *options, const char *id, const char *title)
{
    g_ptr_array_add(options, g_strdup(id));
    g_ptr_array_add(options, shortened(title));
}

static bool same_options(const GPtrArray *a, const GPtrArray *b)
{
    bool same = a->len == b->len;
    for (unsigned i = 0; same && i < a->len; i++)
        same = g_str_equal(a->pdata[i], b->pdata[i]);
    return same;
}

void choice_set(GtkWidget *widget, GPtrArray *options, const char *active_id)
{
    ChoiceState *choice = g_object_get_data(G_OBJECT(widget), "choice");
    g_signal_handlers_block_by_func(widget, on_changed, choice);
    if (!same_options(options, choice->options)) {
        g_ptr_array_unref(choice->options);
        choice->options = g_ptr_array_ref(options);
        gtk_combo_box_text_remove_all(GTK_COMBO_BOX_TEXT(widget));
        for (unsigned i = 0; i < options->len; i += 2)
            gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(widget), options->pdata[i],
                                      options->pdata[i + 1]);
    }
    gtk_combo_box_set_active_id(GTK_COMBO_BOX(widget), active_id);
    g_signal_handlers_unblock_by_func(widget, on_changed, choice);
    gtk_widget_set_visible(widget, options->len > 0);
}

void options_add_numbered(GPtrArray *options, int number, const char *title)
{
    g_autofree char *id = g_strdup_printf("%d", number);
    options_add(options, id, title);
}

void choice_set_numbered(GtkWidget *widget, GPtrArray *options, int active)
{
    g_autofree char *id = g_strdup_printf("%d", active);
    choice_set(widget, options, id);
}

int choice_number(const char *id)
{
    return (int)g_ascii_strtoll(id, NULL, 10);
}

void choice_keep(char **kept, const char *value)
{
    char *copy = g_strdup(value);
    g_free(*kept);
    *kept = copy;
}
