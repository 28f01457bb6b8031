/* A row of items. */

private object *items;

void fill(int first, int count)
{
    int i;

    items = allocate(count);
    for (i = 0; i < count; i++) {
        items[i] = clone_object(DRIVER->load("/item"));
        items[i]->init(first + i);
    }
}

void visit(int index)
{
    items[index % sizeof(items)]->visit(index);
}
