/*
 * One task makes MEBIBYTES of arrays, strings and mappings, small and large, of which only the
 * latest few stay reachable. It counts just their contents, at 16 bytes a value.
 */

#define KEPT        256
#define SMALL       32      /* elements */
#define LARGE       4096
#define TEXT        500     /* bytes */

private string padding()
{
    string text;

    for (text = ""; strlen(text) < TEXT; text += "0123456789") ;
    return text;
}

private int litter()
{
    mixed **latest, *array;
    string text;
    int round, bytes, made;

    latest = allocate(KEPT);
    text = padding();
    for (round = 0; made < MEBIBYTES; round++) {
        array = allocate((round % 64 == 0) ? LARGE : SMALL);
        array[0] = round;
        array[1] = round + text;
        array[2] = ([ "round" : round, "array" : array ]);
        if (round >= KEPT && latest[round % KEPT][2]["array"][0] != round - KEPT) {
            error("A reachable value has changed");
        }
        latest[round % KEPT] = array;

        bytes += (sizeof(array) + 4) * 16 + strlen(array[1]);
        made += bytes >> 20;
        bytes &= (1 << 20) - 1;
    }
    return made;
}

void launch()
{
    DRIVER->print("Made: " + litter());
    call_out("later", 3600);
}
