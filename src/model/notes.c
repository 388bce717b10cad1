/* Settings, warnings, the log and the link's history. */
#include "notes.h"

#include <stdlib.h>
#include <string.h>

#include "wirelag/base/text.h"

_Static_assert(WL_WARNINGS_MAX <= WL_META_MAX, "both tables have room for WL_META_MAX");

static size_t index_of(const struct wl_note_table *table, const char *name)
{
    size_t i = 0;
    while (i < table->count && strcmp(table->notes[i].name, name) != 0)
        i++;
    return i;
}

const char *wl_note_table_find(const struct wl_note_table *table, const char *name)
{
    const size_t index = index_of(table, name);
    return index < table->count ? table->notes[index].value : NULL;
}

static bool set_note(struct wl_note_table *table, size_t limit, const struct wl_event *event)
{
    const size_t index = index_of(table, event->name);
    if (index == limit)
        return true;
    const size_t name_size = strlen(event->name) + 1;
    const size_t value_size = strlen(event->value) + 1;
    char *block = malloc(name_size + value_size);
    if (block == NULL)
        return false;
    memcpy(block, event->name, name_size);
    memcpy(block + name_size, event->value, value_size);
    if (index == table->count)
        table->count++;
    else
        free(table->blocks[index]);
    table->blocks[index] = block;
    table->notes[index] = (struct wl_note){block, block + name_size};
    return true;
}

static void log_event(struct wl_notes *notes, const struct wl_event *event)
{
    const char *text = event->kind == WL_EVENT_MARK ? event->segment : event->value;
    struct wl_log_entry *entry = &notes->log[notes->logged++ % WL_LOG_MAX];
    entry->kind = event->kind;
    entry->time_ns = event->time_ns;
    wl_text_printable(entry->name, sizeof entry->name, event->name, strlen(event->name));
    wl_text_printable(entry->text, sizeof entry->text, text, strlen(text));
}

/* Any event shows that an outage has lasted until then, so one that never ends has a length too. */
static void lengthen_outage(struct wl_notes *notes, int64_t time_ns)
{
    int64_t length_ns = 0;
    if (!notes->link.down || __builtin_sub_overflow(time_ns, notes->down_since_ns, &length_ns) ||
        length_ns < 0)
        return;
    notes->link.outage_ns += wl_min_ns(length_ns, INT64_MAX - notes->link.outage_ns);
    notes->down_since_ns = time_ns;
}

static void follow_link(struct wl_notes *notes, const struct wl_event *event)
{
    struct wl_link_history *link = &notes->link;
    const enum wl_link_event what = wl_link_event_of(event);
    if (what == WL_LINK_EVENT_DOWN && !link->down) {
        link->down = true;
        link->outages++;
        notes->down_since_ns = event->time_ns;
    } else if (what == WL_LINK_EVENT_UP && link->down) {
        link->down = false;
    } else if (what == WL_LINK_EVENT_RESET) {
        link->resets++;
    } else if (what == WL_LINK_EVENT_FAILED) {
        link->failures++;
    } else if (what == WL_LINK_EVENT_COUNTERS) {
        wl_text_printable(link->counters, sizeof link->counters, event->value, event->value_len);
    } else if (what == WL_LINK_EVENT_OVERFLOW) {
        wl_text_printable(link->overflow, sizeof link->overflow, event->value, event->value_len);
    }
}

static bool add_warning(struct wl_notes *notes, const struct wl_event *event)
{
    const struct wl_note_table *warnings = &notes->warnings;
    const size_t index = index_of(warnings, event->name);
    if (index < warnings->count && notes->is_logged[index] &&
        strcmp(warnings->notes[index].value, event->value) == 0)
        return true;
    if (index < WL_WARNINGS_MAX)
        notes->is_logged[index] = true;
    log_event(notes, event);
    return set_note(&notes->warnings, WL_WARNINGS_MAX, event);
}

bool wl_notes_add(struct wl_notes *notes, const struct wl_event *event)
{
    lengthen_outage(notes, event->time_ns);
    if (event->kind == WL_EVENT_META)
        return set_note(&notes->meta, WL_META_MAX, event);
    if (event->kind == WL_EVENT_WARNING)
        return add_warning(notes, event);
    if (event->kind == WL_EVENT_MARK)
        memset(notes->is_logged, 0, sizeof notes->is_logged);
    follow_link(notes, event);
    if (event->kind == WL_EVENT_MARK || event->kind == WL_EVENT_LINK || event->kind == WL_EVENT_LOG)
        log_event(notes, event);
    return true;
}

static void empty_table(struct wl_note_table *table)
{
    while (table->count > 0)
        free(table->blocks[--table->count]);
}

void wl_notes_reset(struct wl_notes *notes)
{
    empty_table(&notes->meta);
    empty_table(&notes->warnings);
    notes->link = (struct wl_link_history){0};
    notes->logged = 0;
}
