/* The table of interned strings: names and short constants, which last as long as the process. */
#include "vm/string.h"

#include <pthread.h>

enum {
    FIRST_CAPACITY = 4096
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const String **places; /* open addressing, at most half full */
static size_t capacity;
static size_t count;
static Arena storage;

static const String **find_place(const String *wanted)
{
    for (size_t index = string_hash(wanted);; index++) {
        const String **place = &places[index & (capacity - 1)];
        if (*place == NULL || string_equal(*place, wanted)) {
            return place;
        }
    }
}

static void grow(void)
{
    const String **old = places;
    size_t old_capacity = capacity;
    capacity = capacity != 0 ? capacity * 2 : FIRST_CAPACITY;
    places = memory_zeroed(capacity, sizeof(const String *));
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i] != NULL) {
            *find_place(old[i]) = old[i];
        }
    }
    free(old);
}

const String *string_intern(const char *text, size_t length)
{
    String wanted = {.space = SPACE_INTERNED, .length = (uint32_t)length, .text = (char *)text};
    if (length == 0) {
        wanted.text = "";
    }
    string_hash(&wanted);
    pthread_mutex_lock(&lock);
    if (count * 2 >= capacity) {
        grow();
    }
    const String **place = find_place(&wanted);
    if (*place == NULL) {
        String *string = arena_alloc(&storage, sizeof *string + length + 1);
        memcpy(string, &wanted, sizeof wanted);
        string->text = memcpy(string + 1, wanted.text, length);
        *place = string;
        count++;
    }
    const String *string = *place;
    pthread_mutex_unlock(&lock);
    return string;
}

size_t string_interned_size(void)
{
    pthread_mutex_lock(&lock);
    size_t size = storage.size;
    pthread_mutex_unlock(&lock);
    return size;
}
