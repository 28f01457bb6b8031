"""Ways to break the protocol. Each is one substitution, with the operations that are most likely to show it."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Mutation:
    path: str
    old: str  # must occur once; any white space matches any other, and `...` the shortest text that fits
    new: str  # each `...` stands for what the one in `old` matched
    operations: tuple[str, ...]

    def apply(self, root: Path) -> str:
        """The mutated text of the file."""
        text = (root / self.path).read_text()
        pattern = r"\s*".join("(.*?)" if word == "..." else re.escape(word) for word in self.old.split())
        matches = list(re.finditer(pattern, text, re.DOTALL))
        if len(matches) != 1:
            raise LookupError(f"{self.path} has {len(matches)} places that read `{self.old}`; "
                              "bring test/history/mutations.py up to date")
        gaps = iter(matches[0].groups())
        return text[:matches[0].start()] + re.sub(r"\.\.\.", lambda _: next(gaps), self.new) + text[matches[0].end():]


DATA = ("read", "write", "share")

MUTATIONS = {
    "no-read-validation": Mutation(
        "kernel/commit.c", "stale = task_stale_read(task);", "stale = NULL;", DATA),
    "no-marks": Mutation(
        "kernel/commit.c", "mark(task); }", "}", ("survey", "write")),
    "append-after-unlock": Mutation(
        "kernel/commit.c", "if (delivers) { outbox_deliver(task, &delivery); } ... outbox_unlock(&delivery);",
        "... outbox_unlock(&delivery); outbox_lock(task, &delivery, watches); outbox_deliver(task, &delivery); "
        "outbox_unlock(&delivery);", ("survey", "send", "write")),
    "print-after-unlock": Mutation(
        "kernel/commit.c", "console_release(task); console_unlock();",
        "console_unlock(); wait_a_little(200); console_release(task);", ("survey", "print", "write")),
    "epoch-freed-early": Mutation(
        "vm/pool.c", "!is_ripe(pool) ||", "", ("write", "renew", "linger", "keys")),
    "steal-reorders": Mutation(
        "kernel/steal.c", "take_from(&theft, &queue->running); take_from(&theft, &queue->inbox);",
        "take_from(&theft, &queue->inbox); take_from(&theft, &queue->running);", ("send", "linger")),
    "steal-keeps-home": Mutation(
        "kernel/steal.c", "POKE(lives[slot_of(target)].home, home);", "", ("send", "list", "linger")),
    "move-leaves-callouts": Mutation(
        "kernel/steal.c", "give(&queues[giver].inbox, giver, heir, slots);", "", ("mingle", "send", "list")),
    "skip-reorders": Mutation(
        "kernel/executor.c", "*skip_word(executor, target, &bit) |= bit;", "", ("send", "list", "linger")),
    "lives-not-validated": Mutation(
        "kernel/access.c", "return note_read(task, &lives[slot].word);",
        "return PEEK(lives[slot].word) & ~(uint64_t)WORD_MARK;", ("clone", "destruct", "exists")),
    "irrevocable-claims-no-reads": Mutation(
        "kernel/task.c", "if (slot != 0) { task_claim_slot(task, slot); }", "", ("write_file", "write", "read")),
    "files-not-validated": Mutation(
        "kernel/access.c", "*VECTOR_ADD(task->reads) = (Read){&resource->generation, seen};", "",
        ("read_file", "write_file")),
    "listing-not-validated": Mutation(
        "kernel/pending.c", "task->notes_reads && !repeats", "false", ("list", "send", "write")),
    "removed-summand-stays-open": Mutation(
        "kernel/delivery.c", "timers_close_summand(slot_of(removal->target));", "", ("add", "drop", "print")),
    "summand-admits-readers": Mutation(
        "kernel/summand.c", "atomic_fetch_or(&claim->object->version, task->number);", "", ("add",)),
    "retry-keeps-callouts": Mutation(
        "kernel/task.c", "host_rollback(&task->vm, (Savepoint){0});",
        "host_rollback(&task->vm, (Savepoint){.callouts = task->arguments.count == 0 ? task->outbox.count : 0});",
        ("send", "write")),
}
