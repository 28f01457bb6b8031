/* Lays out the declarations of the kfuns as a manual, with a section for each family. */
#include "kernel/kfun/manual.h"

#include "vm/kfun.h"

#define FAMILY_FOLDER "kernel/kfun/"

static const char introduction[] =
    "# Kernel functions\n\n"
    "Kfuns are the functions that the server gives to all LPC code. `hydra --kfuns` prints this\n"
    "page from their declarations in the source; `make docs` refreshes it.\n\n"
    "Parameters from `varargs` on are optional, and one with `...` takes any number of arguments.\n"
    "An argument of the wrong type raises `Bad argument N for kfun NAME`, with the type after `N`\n"
    "unless it is nil. In the examples, which the tests run, `=>` gives an expression's value or\n"
    "its error, and `a` and `b` are variables of type `mixed`.\n\n"
    "| family | kfuns |\n"
    "| --- | --- |\n";

/* A file or a folder, by the path of a file. */
typedef struct Family {
    const char *name;
    int length;
} Family;

static Family family_of(const Kfun *kfun)
{
    const char *folder = strstr(kfun->file, FAMILY_FOLDER);
    const char *name = folder != NULL ? folder + strlen(FAMILY_FOLDER) : basename(kfun->file);
    return (Family){name, (int)strcspn(name, "./")};
}

static int compare_families(const Kfun *left, const Kfun *right)
{
    Family first = family_of(left);
    Family second = family_of(right);
    int shorter = first.length < second.length ? first.length : second.length;
    int order = strncmp(first.name, second.name, (size_t)shorter);
    return order != 0 ? order : first.length - second.length;
}

static int compare_kfuns(const void *left, const void *right)
{
    const Kfun *first = *(const Kfun *const *)left;
    const Kfun *second = *(const Kfun *const *)right;
    int order = compare_families(first, second);
    return order != 0 ? order : strcmp(first->name, second->name);
}

static void write_family(FILE *output, const Kfun *kfun)
{
    Family family = family_of(kfun);
    for (int i = 0; i < family.length; i++) {
        fputc(family.name[i] == '_' ? ' ' : family.name[i], output);
    }
}

static void write_index(FILE *output, const Kfun *const *kfuns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_families(kfuns[i - 1], kfuns[i]) != 0) {
            fputs("| ", output);
            write_family(output, kfuns[i]);
            fputs(" |", output);
        }
        bool last = i + 1 == count || compare_families(kfuns[i], kfuns[i + 1]) != 0;
        fprintf(output, " [%s](#%s)%s", kfuns[i]->name, kfuns[i]->name, last ? " |\n" : ",");
    }
}

static void write_entries(FILE *output, const Kfun *const *kfuns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Kfun *kfun = kfuns[i];
        if (i == 0 || compare_families(kfuns[i - 1], kfun) != 0) {
            fputs("\n## Family: ", output);
            write_family(output, kfun);
            fputc('\n', output);
        }
        int length = (int)strlen(kfun->doc);
        while (length > 0 && kfun->doc[length - 1] == '\n') {
            length--;
        }
        fprintf(output, "\n### %s\n\n`%s`\n\n%.*s\n", kfun->name, kfun->prototype, length,
                kfun->doc);
    }
}

void kfun_manual_write(FILE *output)
{
    VECTOR(const Kfun *) kfuns = {0};
    for (const Kfun *kfun = kfun_declarations; kfun != NULL; kfun = kfun->next) {
        if (!kfun->hidden) {
            *VECTOR_ADD(kfuns) = kfun;
        }
    }
    if (kfuns.count > 1) {
        qsort(kfuns.items, kfuns.count, sizeof(Kfun *), compare_kfuns);
    }
    fputs(introduction, output);
    write_index(output, kfuns.items, kfuns.count);
    write_entries(output, kfuns.items, kfuns.count);
    VECTOR_FREE(kfuns);
}
