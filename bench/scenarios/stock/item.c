/* Four variables. With ELEMENTS, one of them holds an array of numbers and a few strings. */

private int number, visits;
private object neighbour;
private mixed *contents;

void init(int index)
{
    int i;

    number = index;
    neighbour = previous_object();
    if (ELEMENTS != 0) {
        contents = allocate(ELEMENTS);
        for (i = 0; i < ELEMENTS; i++) {
            contents[i] = index + i;
            if (i % 8 == 7) {
                contents[i] = "element " + i + " of " + index;
            }
        }
    }
}

void visit(int index)
{
    if (number != index || (ELEMENTS != 0 && contents[0] != index + visits)) {
        error("Item " + index + " has lost its contents");
    }
    visits++;
    if (ELEMENTS != 0) {
        contents[0]++;
    }
}
