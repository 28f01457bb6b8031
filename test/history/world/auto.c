/* A number that no other attempt at any task has. */
static int fresh()
{
    return random(1 << 56) + 1;
}
