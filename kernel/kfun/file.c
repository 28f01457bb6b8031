/*
 * Kfuns that read, write, move and remove files and directories.
 *
 * A reader is validated against resource_files. A writer checks its arguments first, and only then
 * becomes irrevocable, so that what it does to the disk happens exactly once.
 */
#include "kernel/kfun/file.h"

#include "kernel/task.h"
#include "vm/kfun.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    BYTE_TICKS = 2,
};

void file_path_argument(Vm *vm, const char *kfun, const Value *args, int number,
                        char path[static PATH_SIZE])
{
    const String *text = args[number - 1].string;
    if (path_normalize(text->text, text->length, path) != PATH_OK) {
        kfun_bad_argument(vm, kfun, number);
    }
}

void file_refuse_atomic(Vm *vm, const char *kfun)
{
    if (vm_in_atomic(vm)) {
        vm_error(vm, "%s() within atomic function", kfun);
    }
}

static void begin_change(Vm *vm, const char *kfun)
{
    file_refuse_atomic(vm, kfun);
    task_change_resource(vm, &resource_files);
    vm_charge(vm, FILE_TICKS);
}

/* Turns an offset that counts from the end into one from the start. False if it is outside. */
static bool resolve_offset(int64_t *offset, off_t size)
{
    if (*offset < 0) {
        *offset += size;
    }
    return *offset >= 0 && *offset <= size;
}

/* The descriptor travels in the pointer, because the frame that opened it may be gone. */
static void close_file(void *file)
{
    close((int)(intptr_t)file);
}

KFUN(read_file, "string read_file(string file, varargs int offset, int size)",
     "Reads `size` bytes, or all if that is 0, from `offset`, which counts from the end if it is "
     "negative. Gives nil if there is no such regular file.\n\n"
     "    write_file(\"/digits\", \"0123456789\");\n"
     "    read_file(\"/digits\", 4, 3) => \"456\"\n"
     "    read_file(\"/digits\", -2) => \"89\"\n"
     "    read_file(\"/missing\") => nil\n")
{
    char path[PATH_SIZE];
    file_path_argument(vm, "read_file", args, 1, path);
    int64_t offset = count > 1 ? args[1].integer : 0;
    int64_t size = count > 2 ? args[2].integer : 0;
    if (size < 0) {
        kfun_bad_argument(vm, "read_file", 3);
    }
    task_read_resource(vm, &resource_files);
    vm_charge(vm, FILE_TICKS);

    struct stat status;
    int file = path_open(path, O_RDONLY, &status);
    if (file < 0) {
        return value_nil();
    }
    vm_defer(vm, close_file, (void *)(intptr_t)file); /* NOLINT(performance-no-int-to-ptr) */
    if (!resolve_offset(&offset, status.st_size)) {
        kfun_bad_argument(vm, "read_file", 2);
    }
    if (size == 0 || size > status.st_size - offset) {
        size = status.st_size - offset;
    }
    String *text = string_alloc(vm, (size_t)size);
    ssize_t length = path_read_at(file, text->text, (size_t)size, offset);
    if (length < 0) {
        vm_error(vm, "Cannot read \"%s\": %s", path, strerror(errno));
    }
    vm_finish_deferred(vm);
    text->length = (uint32_t)length;
    vm_charge(vm, BYTE_TICKS * length);
    return value_string(text);
}

KFUN(write_file, "int write_file(string file, string text, varargs int offset)",
     "Appends to a file, which it creates if need be. With an `offset` other than 0 it overwrites "
     "from there, counting from the end if that is negative. Gives 1, or 0 if it fails.\n\n"
     "    write_file(\"/log\", \"abc\") => 1\n"
     "    write_file(\"/log\", \"XY\", -1) => 1\n"
     "    read_file(\"/log\") => \"abXY\"\n"
     "    write_file(\"/nowhere/log\", \"abc\") => 0\n")
{
    char path[PATH_SIZE];
    file_path_argument(vm, "write_file", args, 1, path);
    const String *text = args[1].string;
    int64_t offset = count > 2 ? args[2].integer : 0;
    begin_change(vm, "write_file");
    vm_charge(vm, (int64_t)BYTE_TICKS * text->length);

    /* On Linux a write to a file opened with O_APPEND goes to its end, whatever the offset. */
    struct stat status;
    int file = path_open(path, O_WRONLY | O_CREAT | (offset == 0 ? O_APPEND : 0), &status);
    if (file < 0) {
        return value_int(0);
    }
    if (!resolve_offset(&offset, status.st_size)) {
        close(file);
        kfun_bad_argument(vm, "write_file", 3);
    }
    bool written = path_write_at(file, text->text, text->length, offset);
    return value_int(close(file) == 0 && written);
}

/* Has `change` make or remove the directory entry that the kfun's one argument names. */
static Value change_entry(Vm *vm, const char *kfun, const Value *args,
                          bool (*change)(const char *path))
{
    char path[PATH_SIZE];
    file_path_argument(vm, kfun, args, 1, path);
    begin_change(vm, kfun);
    return value_int(change(path));
}

KFUN(remove_file, "int remove_file(string file)",
     "Removes a file, or a symbolic link but not its target. Gives 1, or 0 if it fails.\n\n"
     "    write_file(\"/doomed\", \"x\");\n"
     "    remove_file(\"/doomed\") => 1\n"
     "    remove_file(\"/doomed\") => 0\n")
{
    return change_entry(vm, "remove_file", args, path_remove);
}

KFUN(make_dir, "int make_dir(string directory)",
     "Creates a directory inside one that exists. Gives 1, or 0 if it fails.\n\n"
     "    make_dir(\"/rooms\") => 1\n"
     "    make_dir(\"/rooms/north/cave\") => 0\n")
{
    return change_entry(vm, "make_dir", args, path_make_directory);
}

KFUN(remove_dir, "int remove_dir(string directory)",
     "Removes an empty directory. Gives 1, or 0 if it fails.\n\n"
     "    make_dir(\"/vacant\");\n"
     "    remove_dir(\"/vacant\") => 1\n"
     "    remove_dir(\"/vacant\") => 0\n")
{
    return change_entry(vm, "remove_dir", args, path_remove_directory);
}

KFUN(rename_file, "int rename_file(string from, string to)",
     "Moves a file or a directory to a name that is not in use. Gives 1, or 0 if it fails.\n\n"
     "    write_file(\"/draft\", \"x\");\n"
     "    rename_file(\"/draft\", \"/final\") => 1\n"
     "    rename_file(\"/final\", \"/final\") => 0\n")
{
    char from[PATH_SIZE];
    char to[PATH_SIZE];
    file_path_argument(vm, "rename_file", args, 1, from);
    file_path_argument(vm, "rename_file", args, 2, to);
    begin_change(vm, "rename_file");
    return value_int(path_rename(from, to, false));
}
