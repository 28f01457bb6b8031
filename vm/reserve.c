/* Address space for tables that are large but mostly untouched. */
#include "vm/memory.h"

#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <unistd.h>

/*
 * The world is not taken apart at exit, and these tables are its roots. The leak checker reads no
 * mapped memory unless it is told to, and is told only of the pages that have been touched.
 */
typedef struct Reservation {
    char *start;
    size_t size;
} Reservation;

static VECTOR(Reservation) reservations;
static pthread_mutex_t reservations_lock = PTHREAD_MUTEX_INITIALIZER;

static void declare_touched(const Reservation *reservation)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t count = (reservation->size + page - 1) / page;
    unsigned char *touched = memory_zeroed(count + 1, 1);
    if (mincore(reservation->start, reservation->size, touched) == 0) {
        for (size_t first = 0, end = 0; first < count; first = ++end) {
            while (touched[end] & 1) {
                end++;
            }
            if (end != first) {
                __lsan_register_root_region(reservation->start + first * page,
                                            (end - first) * page);
            }
        }
    }
    free(touched);
}

static void declare_roots(void)
{
    VECTOR_EACH (reservation, reservations) {
        declare_touched(reservation);
    }
}

static void note_reservation(void *start, size_t size)
{
    pthread_mutex_lock(&reservations_lock);
    if (reservations.count == 0) {
        atexit(declare_roots);
    }
    *VECTOR_ADD(reservations) = (Reservation){start, size};
    pthread_mutex_unlock(&reservations_lock);
}
#endif

void *memory_reserve(size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (block == MAP_FAILED) {
        memory_exhausted(size);
    }
#ifdef __SANITIZE_ADDRESS__
    note_reservation(block, size);
#endif
    return block;
}
