/* Sums the executors' incidents in several ways, and lists the most frequent of each. */
#include "kernel/insight/report.h"

#include "kernel/executor.h"
#include "kernel/insight/conflicts.h"

#include <inttypes.h>

enum {
    MOST_SUBJECTS = 10,
    MOST_DETAILS = 3,
    MOST_REQUESTS = 5,
    ANY_CLONE = UINT32_MAX, /* as the number of a subject */
};

/* Keeps of an incident what is to be told apart; false leaves it out. `about` is the heading. */
typedef bool Projection(const Incident *incident, const Incident *about, Incident *kept);

void report_add_name(Buffer *text, const String *name, const char *reserved)
{
    for (uint32_t i = 0; i < name->length; i++) {
        unsigned char c = (unsigned char)name->text[i];
        if (c < ' ' || c == '\x7f' || strchr(reserved, c) != NULL) {
            buffer_printf(text, "\\x%02x", c);
        } else {
            *VECTOR_ADD(*text) = (char)c;
        }
    }
}

static int compare_names(const String *left, const String *right)
{
    return left == right ? 0 : left == NULL ? 1 : right == NULL ? -1 : string_compare(left, right);
}

static int compare_identities(const void *first, const void *second)
{
    const Incident *left = first, *right = second;
    int order = compare_names(left->subject, right->subject);
    order = order != 0 ? order : (left->clone > right->clone) - (left->clone < right->clone);
    order = order != 0 ? order : compare_names(left->task, right->task);
    return order != 0 ? order : compare_names(left->function, right->function);
}

static int compare_counts(const void *first, const void *second)
{
    const Incident *left = first, *right = second;
    return left->count != right->count ? (left->count < right->count ? 1 : -1)
                                       : compare_identities(first, second);
}

/* The `most` largest sums, largest first. */
static IncidentList rank(const IncidentList *all, Projection *project, const Incident *about,
                         size_t most)
{
    IncidentList sums = {0};
    VECTOR_RESERVE(sums, all->count + 1);
    VECTOR_EACH (incident, *all) {
        Incident kept = {.count = incident->count};
        if (incident->kind == about->kind && project(incident, about, &kept)) {
            sums.items[sums.count++] = kept;
        }
    }
    qsort(sums.items, sums.count, sizeof(Incident), compare_identities);
    size_t distinct = 0;
    VECTOR_EACH (incident, sums) {
        if (distinct != 0 && compare_identities(&sums.items[distinct - 1], incident) == 0) {
            sums.items[distinct - 1].count += incident->count;
        } else {
            sums.items[distinct++] = *incident;
        }
    }
    qsort(sums.items, distinct, sizeof(Incident), compare_counts);
    sums.count = distinct < most ? distinct : most;
    return sums;
}

static bool is_about(const Incident *incident, const Incident *about)
{
    return incident->subject == about->subject &&
           (about->clone == ANY_CLONE ? incident->clone != 0 : incident->clone == about->clone);
}

static bool by_object(const Incident *incident, const Incident *about, Incident *kept)
{
    (void)about;
    kept->subject = incident->subject;
    kept->clone = incident->clone;
    return true;
}

static bool by_program(const Incident *incident, const Incident *about, Incident *kept)
{
    (void)about;
    kept->subject = incident->subject;
    kept->clone = ANY_CLONE;
    return incident->clone != 0;
}

static bool by_writer(const Incident *incident, const Incident *about, Incident *kept)
{
    kept->function = incident->writer;
    return is_about(incident, about) && incident->writer != NULL;
}

static bool by_place(const Incident *incident, const Incident *about, Incident *kept)
{
    kept->task = incident->task;
    bool is_plain = incident->kind == INCIDENT_RETRY && incident->function == NULL;
    kept->function = is_plain ? incident->task : incident->function;
    return is_about(incident, about);
}

static void add_place(Buffer *text, const Incident *place)
{
    const String *innermost = place->function != NULL ? place->function : place->task;
    if (innermost == NULL) {
        buffer_printf(text, "(the server)");
        return;
    }
    report_add_name(text, innermost, "");
    if (place->task != NULL && place->task != innermost) {
        buffer_printf(text, ", called from ");
        report_add_name(text, place->task, "");
    }
}

static void add_details(Buffer *text, const char *verb, IncidentList details)
{
    VECTOR_EACH (detail, details) {
        buffer_printf(text, "%10s  %-6s%" PRIu64 "  ", "", verb, detail->count);
        add_place(text, detail);
        buffer_printf(text, "\n");
    }
    VECTOR_FREE(details);
}

static void add_subjects(Buffer *text, const char *title, const IncidentList *all,
                         Projection *project)
{
    IncidentList subjects = rank(all, project, &(Incident){.kind = INCIDENT_RETRY}, MOST_SUBJECTS);
    if (subjects.count != 0) {
        buffer_printf(text, "\n%s\n", title);
    }
    VECTOR_EACH (subject, subjects) {
        buffer_printf(text, "%10" PRIu64 "  ", subject->count);
        report_add_name(text, subject->subject, "");
        if (subject->clone == ANY_CLONE) {
            buffer_printf(text, "#*");
        } else if (subject->clone != 0) {
            buffer_printf(text, "#%" PRIu32, subject->clone);
        }
        buffer_printf(text, "\n");
        add_details(text, "wrote", rank(all, by_writer, subject, MOST_DETAILS));
        add_details(text, "lost", rank(all, by_place, subject, MOST_DETAILS));
    }
    VECTOR_FREE(subjects);
}

static void add_requests(Buffer *text, const char *title, const IncidentList *all,
                         IncidentKind kind)
{
    IncidentList places = rank(all, by_place, &(Incident){.kind = kind}, MOST_REQUESTS);
    if (places.count != 0) {
        buffer_printf(text, "\n%s\n", title);
    }
    VECTOR_EACH (place, places) {
        buffer_printf(text, "%10" PRIu64 "  ", place->count);
        add_place(text, place);
        bool lost = place->task != NULL && place->function == NULL;
        buffer_printf(text, lost ? ", after losing\n" : "\n");
    }
    VECTOR_FREE(places);
}

static void add_counts(Buffer *text, const uint64_t counts[4])
{
    buffer_printf(text, " %14" PRIu64 " %12" PRIu64 " %12" PRIu64 " %12" PRIu64 "\n", counts[0],
                  counts[1], counts[2], counts[3]);
}

static void add_executors(Buffer *text)
{
    uint64_t totals[4] = {0};
    buffer_printf(text, "%10s %14s %12s %12s %12s\n", "executor", "commits", "retries",
                  "irrevocable", "solo");
    for (uint32_t i = 0; i < executor_count; i++) {
        const ExecutorCounts *of = &executor_at(i)->counts;
        uint64_t counts[] = {PEEK(of->commits), PEEK(of->retries), PEEK(of->irrevocable),
                             PEEK(of->solo)};
        buffer_printf(text, "%10" PRIu32, i + 1);
        add_counts(text, counts);
        for (size_t column = 0; column < COUNT_OF(counts); column++) {
            totals[column] += counts[column];
        }
    }
    buffer_printf(text, "%10s", "all");
    add_counts(text, totals);
}

void report_write(Buffer *text)
{
    IncidentList all = {0};
    add_executors(text);
    conflicts_list(&all);
    add_subjects(text, "Retries, by object:", &all, by_object);
    add_subjects(text, "Retries, by all clones of a program:", &all, by_program);
    add_requests(text, "Irrevocable tasks:", &all, INCIDENT_IRREVOCABLE);
    add_requests(text, "Solo tasks:", &all, INCIDENT_SOLO);
    VECTOR_FREE(all);
}
