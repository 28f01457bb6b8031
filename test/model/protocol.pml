/*
 * The task protocol of kernel/transaction.h, for Spin: claiming, commit, irrevocable and solo tasks,
 * skipping and stealing. Each step is one access to shared memory, or a few under one lock.
 *
 * Each of the TASKS callouts is of any kind below. It replaces its target's value by its own number,
 * does what its kind says, and starts a callout in SINK. When all have run, some serial order must
 * explain all that they saw, the final state and the order in which SINK got its callouts.
 *
 * Memory is sequentially consistent. Left out: destructing, timers, summands, epochs and parking.
 */

#ifndef EXECUTORS
#define EXECUTORS 2
#endif
#ifndef TASKS
#define TASKS 2 /* 2 or 3 */
#endif
#ifndef MOST_THEFTS
#define MOST_THEFTS 1
#endif
#define MOST_FAILURES 2 /* before a task is made irrevocable */

/* Places. 0 and 1 are the objects that tasks run in. */
#define SINK 2
#define FILES 3   /* a resource: changed in place, by the irrevocable task */
#define PROGRAM 4 /* changed in place by solo tasks, and read with no validation */
#define PLACES 5
#define NOWHERE 5

#define READS_OTHER 0 /* object */
#define WRITES_OTHER 1
#define READS_FILES 2
#define CHANGES_FILES 3 /* after reading the other object */
#define COMPILES 4      /* likewise */

#define OPTIMISTIC 0
#define IRREVOCABLE 1
#define SOLO 2

/* Callouts 1 to TASKS are there at first. The one that n starts is TASKS + n. */
#define TARGET(n) ((n) > TASKS -> SINK : ((n) - 1) % 2)
#define SECOND(n) (kind[n] == READS_FILES -> FILES : 1 - TARGET(n))
#define ME (index + 1)
#define VICTIM ((index + EXECUTORS - 1) % EXECUTORS)
#define ALL_DONE (finished == 2 * TASKS)

typedef Queue {
    byte callouts[2 * TASKS + MOST_THEFTS * TASKS]; /* 0 where one has left */
    byte count;
    bool locked
}

byte value[PLACES], version[PLACES];
byte mark[PLACES], owner[PLACES]; /* 0, or the number of an executor */
byte home[SINK + 1];
Queue queue[EXECUTORS];
byte token, wanted = NOWHERE;
bool gate_is_solo;
byte inside;
byte kind[TASKS + 1], failures[2 * TASKS + 1], needs[2 * TASKS + 1];
byte thefts, finished;

/* What the tasks saw, for the verdict. */
byte saw_target[TASKS + 1], saw_second[TASKS + 1], saw_program[TASKS + 1], saw_files[TASKS + 1];
byte arrivals[TASKS], arrived;

hidden byte i, j, n, replay[PLACES];
hidden byte fits;

inline append(to, callout) {
    queue[to].callouts[queue[to].count] = callout;
    queue[to].count++
}

inline release_claims() {
    for (i : 0 .. SINK) {
        owner[i] = (owner[i] == ME -> 0 : owner[i])
    }
}

/* Only a task that is not optimistic waits. Nobody else takes the object meanwhile. */
inline claim(object) {
    if
    :: owner[object] == ME
    :: atomic { owner[object] == 0 && wanted != object; owner[object] = ME }
    :: atomic {
        owner[object] != ME && (owner[object] != 0 || wanted == object);
        if
        :: mode == OPTIMISTIC -> goto abandon
        :: else -> wanted = object
        fi
       };
       atomic { owner[object] == 0; owner[object] = ME; wanted = NOWHERE }
    fi
}

#ifndef WITHOUT_VALIDATION
#define IS_STALE (has_read && (version[second] != noted || (mark[second] != 0 && mark[second] != ME)))
#else
#define IS_STALE false
#endif
#define validate(on_failure) if :: IS_STALE -> goto on_failure :: else fi

inline read_second() {
    if
    :: mode != OPTIMISTIC ->
        if
        :: second != FILES -> claim(second)
        :: else
        fi
    :: else ->
        if
        :: atomic { mark[second] == 0; noted = version[second]; has_read = true }
        :: atomic { mark[second] != 0; needs[task] = (second == FILES -> IRREVOCABLE : needs[task]) };
            goto abandon
        fi
    fi;
    saw_second[task] = value[second]
}

inline take_token(for_mode) {
    if
    :: atomic { token == 0 || token == ME; token = ME; needs[task] = for_mode }
    :: atomic { token != 0 && token != ME; needs[task] = for_mode }; goto abandon
    fi
}

inline stop_others() {
    gate_is_solo = true;
#ifndef WITHOUT_STOPPING
    inside == 1;
#endif
    mode = SOLO
}

inline change_files() {
    if
    :: mode == OPTIMISTIC ->
        take_token(IRREVOCABLE);
        mode = IRREVOCABLE;
#ifndef WITHOUT_READ_CLAIMS
        claim(second);
#endif
        validate(abandon);
        has_read = false
    :: else
    fi;
    mark[FILES] = ME;
    atomic { saw_files[task] = value[FILES]; value[FILES] = task }
}

inline compile() {
    if
    :: mode == OPTIMISTIC -> take_token(SOLO)
    :: else -> needs[task] = SOLO
    fi;
    if
    :: mode != SOLO -> stop_others(); validate(abandon); has_read = false
    :: else
    fi;
    value[PROGRAM] = task
}

inline lock_home_of_sink() {
    do
    :: place = home[SINK];
       atomic { !queue[place].locked; queue[place].locked = true };
       if
       :: home[SINK] == place -> break
       :: else -> queue[place].locked = false
       fi
    od
}

inline publish(object) {
    value[object] = task;
    atomic { version[object]++; mark[object] = 0 }
}

inline commit() {
    mark[target] = ME;
    if
    :: kind[task] == WRITES_OTHER -> mark[second] = ME
    :: else
    fi;
#ifndef WITH_LATE_APPEND
    lock_home_of_sink();
#endif
    validate(fail);
#ifndef WITH_LATE_APPEND
    atomic { append(place, TASKS + task) };
#endif
    publish(target);
    if
    :: kind[task] == WRITES_OTHER -> publish(second)
    :: else
    fi;
#ifdef WITH_LATE_APPEND
    lock_home_of_sink();
    atomic { append(place, TASKS + task) };
#endif
    atomic { queue[place].locked = false; place = 0 };
    if
    :: mark[FILES] == ME -> atomic { version[FILES]++; mark[FILES] = 0 }
    :: else
    fi
}

inline forget_task() {
    task = 0; target = 0; second = 0; noted = 0; place = 0;
    has_read = false;
    mode = OPTIMISTIC
}

inline pass_over() {
    gate_is_solo = (mode == SOLO -> false : gate_is_solo);
    token = (token == ME -> 0 : token);
    head++;
    forget_task()
}

inline end_batch() {
    j = 0;
    for (i : 0 .. queue[index].count - 1) {
        n = queue[index].callouts[i];
        queue[index].callouts[i] = 0;
        queue[index].callouts[j] = n;
        j = j + (n != 0)
    }
    queue[index].count = j;
    head = 0;
    skipped = 0
}

/* Takes all callouts of one object. Once one has been passed over, the later ones are too. */
inline steal() {
    do
    :: atomic { second < queue[place].count; task = queue[place].callouts[second] };
        if
        :: atomic { task != 0 && TARGET(task) == target && owner[target] != 0 && owner[target] != ME };
#ifndef WITH_CARELESS_THEFT
            break
#endif
        :: atomic {
            task != 0 && TARGET(task) == target && (owner[target] == 0 || owner[target] == ME);
            owner[target] = ME
           };
           atomic {
            if
            :: queue[place].callouts[second] != 0 ->
                append(index, task);
                queue[place].callouts[second] = 0;
                home[target] = index
            :: else
            fi
           }
        :: task == 0 || TARGET(task) != target
        fi;
        second++
    :: second == queue[place].count -> break
    od;
    atomic { release_claims(); queue[place].locked = false; queue[index].locked = false; forget_task() }
}

proctype executor(byte index) {
    byte head, skipped; /* the second has a bit for each object */
    byte task, target, second, noted, place, mode;
    bool has_read;

outside:
    if
    :: atomic { !gate_is_solo && !ALL_DONE; inside++ }
    :: ALL_DONE -> goto stopped
    fi;

serve:
    if
    :: atomic { gate_is_solo || ALL_DONE; inside-- }; goto outside
    :: atomic {
        !gate_is_solo && head < queue[index].count;
        task = queue[index].callouts[head];
        target = (task != 0 -> TARGET(task) : 0)
       }
    :: atomic { !gate_is_solo && head != 0 && head == queue[index].count && !queue[index].locked; end_batch() };
       goto serve
    :: atomic {
        !gate_is_solo && head == 0 && thefts < MOST_THEFTS && !queue[index].locked && queue[index].count == 0 &&
            queue[VICTIM].count != 0 && !queue[VICTIM].locked;
        place = VICTIM;
        queue[index].locked = true;
        queue[place].locked = true;
        thefts++;
        if
        :: home[0] == place -> target = 0
        :: home[1] == place -> target = 1
        :: home[SINK] == place && finished != 0 -> target = SINK
        :: else
        fi
       };
       steal();
       goto serve
    fi;

    if
    :: atomic { task == 0 || (skipped >> target & 1); pass_over() }; goto serve
    :: else
    fi;
    if
    :: needs[task] == OPTIMISTIC && failures[task] < MOST_FAILURES ->
        if
        :: atomic { owner[target] == 0 && wanted != target; owner[target] = ME }
        :: owner[target] != 0 || wanted == target -> goto put_off
        fi
    :: else ->
        if
        :: atomic { token == 0 || token == ME; token = ME; mode = IRREVOCABLE }
        :: token != 0 && token != ME -> goto put_off
        fi;
        if
        :: needs[task] == SOLO -> stop_others()
        :: else
        fi;
        claim(target)
    fi;
    if
    :: atomic { queue[index].callouts[head] == 0; release_claims(); pass_over() }; goto serve
    :: else
    fi;

    if
    :: task > TASKS -> atomic { arrivals[arrived] = task - TASKS; arrived++ }
    :: else ->
        atomic { second = SECOND(task); saw_program[task] = value[PROGRAM]; saw_target[task] = value[target] };
        read_second();
        if /* a safe point */
        :: mode == OPTIMISTIC && (gate_is_solo || (wanted != NOWHERE && owner[wanted] == ME)) -> goto abandon
        :: true
        fi;
        if
        :: kind[task] == WRITES_OTHER -> claim(second)
        :: kind[task] == CHANGES_FILES -> change_files()
        :: kind[task] == COMPILES -> compile()
        :: else
        fi;
        commit()
    fi;
progress:
    atomic { queue[index].callouts[head] = 0; failures[task] = 0; needs[task] = OPTIMISTIC; release_claims() };
    atomic { finished++; pass_over() };
    goto serve;

fail:
    atomic {
        mark[target] = 0;
        mark[second] = (mark[second] == ME -> 0 : mark[second]);
#ifndef WITH_LATE_APPEND
        queue[place].locked = false
#endif
    };
abandon: /* The token is kept for the next attempt. */
    atomic {
        assert(value[FILES] != task && value[PROGRAM] != task);
        release_claims();
        gate_is_solo = (mode == SOLO -> false : gate_is_solo);
        failures[task] = failures[task] + (failures[task] < MOST_FAILURES);
        saw_program[task] = 0; saw_target[task] = 0; saw_second[task] = 0;
#ifdef WITHOUT_ESCALATION
        failures[task] = 0;
#endif
        forget_task()
    };
    goto serve;

put_off:
    atomic {
        skipped = skipped | 1 << target;
        failures[task] = failures[task] + (failures[task] < MOST_FAILURES);
        pass_over()
    };
    goto serve;

stopped:
    skip
}

/* SINK's order is the only serial order that can keep the promises, so that one is replayed. */
inline judge() {
    fits = true;
    for (i : 0 .. PLACES - 1) {
        replay[i] = 0
    }
    for (i : 0 .. TASKS - 1) {
        n = arrivals[i];
        fits = fits && saw_target[n] == replay[TARGET(n)] && saw_second[n] == replay[SECOND(n)] &&
               saw_program[n] == replay[PROGRAM] && (kind[n] != CHANGES_FILES || saw_files[n] == replay[FILES]);
        for (j : 0 .. i - 1) {
            fits = fits && (TARGET(arrivals[j]) != TARGET(n) || arrivals[j] < n)
        }
        replay[TARGET(n)] = n;
        if
        :: kind[n] == WRITES_OTHER -> replay[SECOND(n)] = n
        :: kind[n] == CHANGES_FILES -> replay[FILES] = n
        :: kind[n] == COMPILES -> replay[PROGRAM] = n
        :: else
        fi
    }
    for (i : 0 .. PLACES - 1) {
        fits = fits && value[i] == replay[i]
    }
    assert(fits && arrived == TASKS)
}

init {
    byte next;

    atomic {
        home[1] = 1;
        for (next : 1 .. TASKS) {
            if
            :: kind[next] = READS_OTHER
            :: kind[next] = WRITES_OTHER
            :: kind[next] = READS_FILES
            :: kind[next] = CHANGES_FILES
            :: kind[next] = COMPILES
            fi;
            append(home[TARGET(next)], next)
        }
        for (next : 0 .. EXECUTORS - 1) {
            run executor(next)
        }
    };
    atomic { ALL_DONE; judge() }
}
