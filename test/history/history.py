"""Decides whether the records of a run have a serial order that keeps every promise.

Each task has a random token, and each of its writes stores that. A record is `T token worker previous`,
where `previous` is the token of the worker's task before it, and then operations, each after a `;`:

    r PLACE VALUE     read                       s WORKER ID       started a callout
    w PLACE VALUE     replaced that value        t WORKER ID       the same, with the one delay there is
    f PLACE VALUE     read, after all else       m ID              is that callout
    b WORKER          cloned it                  c ID 0|1          tried to remove it; whether it could
    d WORKER          destructed it              l WORKER LAST ID...   listed its callouts, after that task of it
    e WORKER 0|1      saw whether it exists      a WORKER BIT      added 2**BIT to its summand
    o STREAM ID       wrote a line               u SUM             is a summand
    i NUMBER          is a client's line         v WORKER          removed its summand
    x TEXT            saw something impossible

Every operation says that some task came before some other. A cycle among these means that no serial order exists.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

START = "0"  # the token of what a place holds at first


class Fault(Exception):
    """The first line says what kind it is."""


@dataclass(slots=True)
class Message:
    sender: str
    worker: str
    is_delayed: bool
    rank: int  # higher for what a task started later
    end: str = ""  # the task that it became, or that removed it


class History:
    def __init__(self) -> None:
        self.records: dict[str, str] = {}
        self.later: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)  # tasks, each with the reason
        self.replacer: dict[tuple[str, str], str] = {}  # of a value in a place
        self.written: set[tuple[str, str]] = set()
        self.messages: dict[str, Message] = {}
        self.lines: dict[tuple[str, str], tuple[str, int]] = {}  # the writer and the rank of a line in a stream
        self.operations: defaultdict[str, list[tuple[str, str, list[str]]]] = defaultdict(list)  # task, worker, words
        self.received: dict[str, Message] = {}  # by the task that it became
        self.destructor: dict[str, str] = {}
        self.tasks_of: defaultdict[str, list[str]] = defaultdict(list)  # a worker's, in order

    def fault(self, text: str, *tasks: str) -> Fault:
        return Fault("\n".join([text, *(f"    {self.records[task]}" for task in tasks if task in self.records)]))

    def order(self, first: str, second: str, reason: str) -> None:
        if first != second and first != START:
            self.later[first].append((second, reason))

    def add(self, record: str) -> None:
        heading, *operations = record.split(";")
        _, task, worker, previous = heading.split()
        if task in self.records:
            raise self.fault("doubled: a task was recorded twice", task)
        self.records[task] = record
        self.write(task, worker, previous)
        self.tasks_of.setdefault(worker, [])
        for operation in operations:
            kind, *words = operation.split()
            if kind in "rw" and (words[0], task) in self.written:
                if words[1] != task:
                    raise self.fault(f"lost: a task does not see what it wrote to {words[0]}", task)
            elif kind == "w":
                self.write(task, *words)
            elif kind in "st":
                self.messages[words[1]] = Message(task, words[0], kind == "t", len(self.messages))
            elif kind == "o":
                self.lines[words[0], words[1]] = task, len(self.lines)
            elif kind == "x":
                raise self.fault(f"impossible: {' '.join(words)}", task)
            else:
                self.operations[kind].append((task, worker, words))

    def write(self, task: str, place: str, value: str) -> None:
        if (rival := self.replacer.setdefault((place, value), task)) != task:
            raise self.fault(f"lost: two tasks replaced the same value of {place}", rival, task)
        self.written.add((place, task))

    def read(self, task: str, place: str, value: str) -> None:
        if value != START and (place, value) not in self.written:
            raise self.fault(f"impossible: no committed task wrote {value} to {place}", task)
        self.order(value, task, "wrote what was read by")
        if replacer := self.replacer.get((place, value)):
            self.order(task, replacer, "read what was replaced by")

    def check_places(self) -> None:
        for (place, value), task in self.replacer.items():
            self.read(task, place, value)
        for task, _, (place, value) in self.operations["r"] + self.operations["f"]:
            self.read(task, place, value)
        for task, _, (place, value) in self.operations["f"]:
            if loser := self.replacer.get((place, value)):
                raise self.fault(f"lost: a write to {place} is gone in the end", loser)
        for worker, tasks in self.tasks_of.items():
            task = START
            while (task := self.replacer.get((worker, task), "")):
                tasks.append(task)

    def check_lives(self) -> None:
        cloner = {mortal: task for task, _, (mortal,) in self.operations["b"]}
        for task, _, (mortal,) in self.operations["d"]:
            if self.destructor.setdefault(mortal, task) != task:
                raise self.fault(f"doubled: {mortal} was destructed twice", self.destructor[mortal], task)
        sightings = [(task, mortal, exists == "1") for task, _, (mortal, exists) in self.operations["e"]]
        sightings += [(task, mortal, True) for mortal, task in self.destructor.items()]
        sightings += [(task, mortal, True) for mortal in cloner for task in self.tasks_of.get(mortal, [])[-1:]]
        for task, mortal, exists in sightings:
            destructor = self.destructor.get(mortal)
            if mortal not in cloner or not (exists or destructor):
                raise self.fault(f"impossible: no committed task gave {mortal} the state that was seen", task)
            self.order(cloner[mortal], task, "cloned what was seen by")
            if destructor and exists:
                self.order(task, destructor, "saw alive what was destructed by")
            elif destructor:
                self.order(destructor, task, "destructed what was missed by")

    def message(self, name: str, task: str) -> Message:
        if name not in self.messages:
            raise self.fault(f"impossible: no committed task started the callout {name}", task)
        self.order(self.messages[name].sender, task, "started a callout that was met by")
        return self.messages[name]

    def end_message(self, name: str, task: str) -> Message:
        message = self.message(name, task)
        if message.end:
            raise self.fault(f"doubled: the callout {name} ended twice", message.end, task)
        message.end = task
        return message

    def in_sequence(self, first: tuple[str, int], second: tuple[str, int], what: str) -> None:
        """Two things, each with its task and its rank there, were seen in this order."""
        if first[0] == second[0] and first[1] > second[1]:
            raise self.fault(f"order: a task's {what}s were reversed", first[0])
        self.order(first[0], second[0], f"had its {what} come before that of")

    def check_callouts(self) -> None:
        for task, worker, (name,) in self.operations["m"]:
            self.received[task] = message = self.end_message(name, task)
            if message.worker != worker or message.sender == task:
                raise self.fault(f"impossible: the callout {name} ran in the wrong place", task)
        for task, _, (name, removed) in self.operations["c"]:
            if removed == "1":
                self.end_message(name, task)
        for task, _, (name, removed) in self.operations["c"]:
            if not (end := self.message(name, task).end):
                raise self.fault(f"lost: the callout {name} could not be removed, and never ran", task)
            self.order(end, task, "ended a callout that was missed by")
        newest = {worker: self.check_queue(tasks) for worker, tasks in self.tasks_of.items()}
        for name, message in self.messages.items():
            if not message.end and message.worker not in self.destructor:
                raise self.fault(f"lost: the callout {name} never ran", message.sender)
            if not message.end and not message.is_delayed and (last := newest.get(message.worker)):
                self.in_sequence(last, (message.sender, message.rank), "callout")

    def check_queue(self, tasks: list[str]) -> tuple[str, int] | None:
        """Returns the last callout without delay. Clocks are outside the promise, but never run backwards."""
        last = None
        delayed: dict[str, int] = {}
        for message in filter(None, map(self.received.get, tasks)):
            this = message.sender, message.rank
            if message.is_delayed:
                self.in_sequence((message.sender, delayed.get(message.sender, 0)), this, "delayed callout")
                delayed[message.sender] = message.rank
                continue
            if last:
                self.in_sequence(last, this, "callout")
            last = this
        return last

    def check_listings(self) -> None:
        position = {(worker, task): index + 1
                    for worker, tasks in self.tasks_of.items() for index, task in enumerate(tasks)}
        for task, _, (worker, last, *names) in self.operations["l"]:
            self.read(task, worker, last)
            listed = [self.message(name, task) for name in names if name != START]
            for message in listed:
                if message.end:
                    self.order(task, message.end, "listed a callout that was ended by")
            ranks = {message.rank for message in listed}
            tasks = self.tasks_of.get(worker, [])
            for index in range(position.get((worker, last), 0), len(tasks)):
                if (unlisted := self.received.get(tasks[index])) and unlisted.rank not in ranks:
                    self.order(task, unlisted.sender, "did not list a callout of")
                    if not unlisted.is_delayed:
                        break

    def check_summands(self) -> None:
        """An amount goes to the first summand of its till that runs, or is removed, after it was added."""
        sums = {(till, task): int(total) for task, till, (total,) in self.operations["u"]}
        remover = {till: task for task, _, (till,) in self.operations["v"]}
        added: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for task, _, (till, bit) in self.operations["a"]:
            added[till][1 << int(bit)] = task
        for till in {*added, *remover, *(till for till, _ in sums)}:
            takers = self.tasks_of.get(till) or ([remover[till]] if till in remover else [])
            total = sum(sums.get((till, taker), 0) for taker in takers)
            rest = sum(added[till]) - total
            if rest < 0 or any(total & amount and rest & amount for amount in added[till]):
                raise self.fault(f"doubled: the summands of {till} got more than was added", *takers)
            if (rest != 0) != (till in remover):
                raise self.fault(f"lost: the summands of {till} got {total} of {total + rest}", *takers)
            for before, taker in zip([START, *takers], takers):
                for amount, adder in added[till].items():
                    if amount & sums.get((till, taker), rest):
                        self.order(before, adder, "ended a summand before the addition of")
                        self.order(adder, taker, "added to the summand that was ended by")

    def check_streams(self, streams: dict[str, list[str]]) -> None:
        for stream, names in streams.items():
            last = START, 0
            for name in names:
                if (this := self.lines.pop((stream, name), None)) is None:
                    raise self.fault(f"doubled: {stream} got the line {name} again, or from no committed task")
                self.in_sequence(last, this, "line")
                last = this
        for (stream, name), (task, _) in self.lines.items():
            raise self.fault(f"lost: {stream} never got the line {name}", task)

    def check_input(self, expected: list[int]) -> None:
        number = {task: int(words[0]) for task, _, words in self.operations["i"]}
        seen = [[number[task] for task in tasks] for tasks in self.tasks_of.values() if tasks and tasks[0] in number]
        if sorted(seen) != [list(range(count)) for count in sorted(expected)]:
            raise Fault("order: the lines of a client did not each run once, in order")

    def unordered(self) -> set[str]:
        """What is left when tasks that wait for no other are taken away, for as long as there are any."""
        waits = dict.fromkeys(self.records, 0)
        for edges in self.later.values():
            for task, _ in edges:
                waits[task] += 1
        ready = [task for task, count in waits.items() if count == 0]
        for task in ready:
            for other, _ in self.later.get(task, ()):
                waits[other] -= 1
                if waits[other] == 0:
                    ready.append(other)
        return set(waits) - set(ready)

    def cycle(self, tasks: set[str]) -> Iterator[tuple[str, str]]:
        """Each of the tasks has a predecessor among them. Going back finds a cycle, and then a shortest one."""
        earlier: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for task in tasks:
            for other, reason in self.later.get(task, ()):
                earlier[other].append((task, reason))
        start, visited = min(tasks), set()
        while start not in visited:
            visited.add(start)
            start = earlier[start][0][0]
        onward: dict[str, tuple[str, str]] = {}
        queue = [start]
        for task in queue:
            for other, reason in earlier[task]:
                if other not in onward:
                    onward[other] = task, reason
                    queue.append(other)
        task = start
        while True:
            yield task, onward[task][1]
            if (task := onward[task][0]) == start:
                return

    def check_cycles(self) -> None:
        if tasks := self.unordered():
            steps = [f"    {self.records[task]}\n  {reason}" for task, reason in self.cycle(tasks)]
            raise Fault("\n".join(["cycle: these tasks have no serial order", *steps, "    the first"]))


def check(records: Iterable[str], streams: dict[str, list[str]], inputs: list[int]) -> int:
    """Raises a Fault, or returns the number of tasks. `inputs` has the number of lines that each client sent."""
    history = History()
    for record in records:
        history.add(record)
    history.check_places()
    history.check_lives()
    history.check_callouts()
    history.check_listings()
    history.check_summands()
    history.check_streams(streams)
    history.check_input(inputs)
    history.check_cycles()
    return len(history.records)
