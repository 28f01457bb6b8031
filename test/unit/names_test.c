/* A name server that does not answer holds up neither the loop, nor other questions, nor the end.
 */
#include "net/loop.h"
#include "net/names.h"
#include "test/unit/runner.h"

#include <semaphore.h>
#include <stdio.h>

enum {
    QUESTIONS = 50
};

static sem_t asked;
static sem_t may_answer;
static int names_found;
static int addresses_found;

/* Takes the place of the C library's, so nothing is sent anywhere. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int getnameinfo(const struct sockaddr *address, socklen_t length, char *host, socklen_t host_size,
                char *service, // NOLINT(readability-non-const-parameter)
                socklen_t service_size, int flags)
{
    (void)address, (void)length, (void)service, (void)service_size, (void)flags;
    sem_post(&asked);
    while (sem_wait(&may_answer) != 0) {
    }
    snprintf(host, host_size, "slow.example");
    return 0;
}

static void on_name(void *data, const char *name)
{
    (void)data;
    ck_assert_str_eq(name, "slow.example");
    if (++names_found == QUESTIONS - 1) {
        loop_stop();
    }
}

static void on_addresses(void *data, struct addrinfo *addresses)
{
    (void)data;
    ck_assert_ptr_nonnull(addresses);
    freeaddrinfo(addresses);
    addresses_found++;
    loop_stop();
}

static Lookup *ask_for_name(int number)
{
    const uint32_t documentation_network = 0xc0000200; /* 192.0.2.0 */
    Address address = {
        .v4 = {.sin_family = AF_INET, .sin_addr = {htonl(documentation_network + number)}}};
    return names_find_name(&address, on_name, NULL);
}

static void set_up(void)
{
    sem_init(&asked, 0, 0);
    sem_init(&may_answer, 0, 0);
    loop_init();
}

START_TEST(slow_answers_come_in_the_end_and_delay_nothing_else)
{
    Lookup *first = ask_for_name(0);
    for (int number = 1; number < QUESTIONS; number++) {
        ask_for_name(number);
    }
    names_cancel(first);
    names_find_addresses("localhost", 1, on_addresses, NULL);
    loop_run();
    ck_assert_int_eq(addresses_found, 1);
    ck_assert_int_eq(names_found, 0);

    for (int number = 0; number < QUESTIONS; number++) {
        sem_post(&may_answer);
    }
    loop_run();
    ck_assert_int_eq(names_found, QUESTIONS - 1);
    names_close();
    loop_close();
}
END_TEST

START_TEST(the_end_does_not_wait_for_an_answer)
{
    Lookup *lookup = ask_for_name(0);
    ck_assert_int_eq(sem_wait(&asked), 0);
    names_cancel(lookup);
    names_close();
    loop_close();
    ck_assert_int_eq(names_found, 0);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("names");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, slow_answers_come_in_the_end_and_delay_nothing_else);
    tcase_add_test(tests, the_end_does_not_wait_for_an_answer);
    return run_tests(tests);
}
