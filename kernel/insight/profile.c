/*
 * A timer on the thread's CPU clock interrupts an executor wherever it is, so time in a kfun goes
 * to the function that called it. The handler counts the stack in the executor's own call tree,
 * whose memory is reserved beforehand; it takes no lock and allocates nothing.
 */
#include "kernel/insight/profile.h"

#include "kernel/insight/report.h"
#include "kernel/server.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    SAMPLES_A_SECOND = 199, /* in step with no timer that a world is likely to have */
    MOST_NODES = 1 << 20,
    FRAMES_AT_EACH_END = 100,
    DEEPEST_STACK = 2 * FRAMES_AT_EACH_END + 1,
};

/* A stack: a call from the stack of its parent. Node 0 is the empty one. */
typedef struct Node {
    const String *label;
    uint32_t parent, first_child, next_sibling;
    _Atomic uint64_t samples;
} Node;

typedef struct Tree {
    Node *nodes;
    _Atomic uint32_t count; /* the release pairs with the acquire of the thread that writes them */
    const Vm *vm;
} Tree;

static FILE *file;
static const char *file_name;
static const String *omission; /* stands for the middle of a deep stack */
static Tree trees[COMMAND_LINE_MAX_EXECUTORS];

/* In a full tree, a new call counts as its caller. */
static uint32_t child_of(Tree *tree, uint32_t parent, const String *label)
{
    Node *nodes = tree->nodes;
    for (uint32_t i = nodes[parent].first_child; i != 0; i = nodes[i].next_sibling) {
        if (nodes[i].label == label) {
            return i;
        }
    }
    uint32_t child = PEEK(tree->count);
    if (child == MOST_NODES) {
        return parent;
    }
    nodes[child].label = label;
    nodes[child].parent = parent;
    nodes[child].next_sibling = nodes[parent].first_child;
    nodes[parent].first_child = child;
    atomic_store_explicit(&tree->count, child + 1, memory_order_release);
    return child;
}

static void take_sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    if (info->si_code != SI_TIMER) {
        return;
    }
    Tree *tree = info->si_value.sival_ptr;
    const Frame *frames = tree->vm->frames;
    ptrdiff_t depth = tree->vm->frame - frames;
    uint32_t node = 0;
    for (ptrdiff_t i = 1; i <= depth; i++) {
        if (i == FRAMES_AT_EACH_END + 1 && depth > DEEPEST_STACK) {
            node = child_of(tree, node, omission);
            i = depth - FRAMES_AT_EACH_END + 1;
        }
        node = child_of(tree, node, frames[i].function->label);
    }
    BUMP(tree->nodes[node].samples, 1 + (uint64_t)info->si_overrun);
}

bool profile_open(const char *path)
{
    file_name = path;
    file = fopen(path, "we");
    if (file == NULL) {
        server_log("cannot write the profile %s: %s", path, strerror(errno));
        return false;
    }
    omission = INTERNED("...");
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGPROF, &action, NULL);
    return true;
}

void profile_start(Task *task)
{
    if (file == NULL) {
        return;
    }
    Tree *tree = &trees[task->number - 1];
    tree->vm = &task->vm;
    tree->nodes = memory_reserve(MOST_NODES * sizeof(Node));
    tree->nodes[0].label = INTERNED("(server)");
    atomic_store_explicit(&tree->count, 1, memory_order_release);

    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = tree};
    event._sigev_un._tid = gettid();
    struct timespec period = {.tv_nsec = SECOND / SAMPLES_A_SECOND};
    timer_t timer;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0 ||
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) != 0) {
        server_log("cannot profile executor %" PRIu32 ": %s", task->number, strerror(errno));
    }
}

typedef VECTOR(Node) NodeList;

/* Adds a tree to the sum of all. `known` goes from a label and a parent to 1 + a place in it. */
static void merge(const Tree *tree, NodeList *sum, Table *known)
{
    uint32_t count = atomic_load_explicit(&tree->count, memory_order_acquire);
    uint32_t *places = memory_zeroed(count + 1, sizeof *places);
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = &tree->nodes[i];
        uint32_t parent = places[node->parent];
        TableEntry *entry = table_enter(known, (uintptr_t)node->label, parent);
        if (entry->number == 0) {
            *VECTOR_ADD(*sum) = (Node){.label = node->label, .parent = parent};
            entry->number = sum->count;
        }
        places[i] = (uint32_t)entry->number - 1;
        BUMP(sum->items[places[i]].samples, PEEK(node->samples));
    }
    free(places);
}

static void add_stack(Buffer *line, const Node *nodes, const Node *node)
{
    if (node->parent != 0) {
        add_stack(line, nodes, &nodes[node->parent]);
        buffer_printf(line, ";");
    }
    report_add_name(line, node->label, ";");
}

void profile_write(void)
{
    if (file == NULL) {
        return;
    }
    NodeList sum = {0};
    Table known = {0};
    for (uint32_t i = 0; i < executor_count; i++) {
        merge(&trees[i], &sum, &known);
    }
    /* Counts only grow and stacks only come, so the new text covers all of the old. */
    rewind(file);
    Buffer line = {0};
    VECTOR_EACH (node, sum) {
        if (PEEK(node->samples) != 0) {
            line.count = 0;
            add_stack(&line, sum.items, node);
            fprintf(file, "%s %" PRIu64 "\n", buffer_text(&line), PEEK(node->samples));
        }
    }
    if (fflush(file) != 0 || ferror(file)) {
        server_log("cannot write the profile %s: %s", file_name, strerror(errno));
    }
    VECTOR_FREE(line);
    VECTOR_FREE(sum);
    table_free(&known);
}
