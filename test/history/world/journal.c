/*
 * Keeps records until the end. Printing them at once would put all commits under the console's lock.
 * Older ones go to clones of this object, which lie idle and so give the swapper something to do.
 */

#define RECORDS_IN_A_VOLUME 50

private mixed *records; /* ({ the earlier ones, the last }) */
private int count;
private object earlier;

private string text()
{
    mixed *link;
    string all;

    for (link = records, all = ""; link; link = link[0]) {
        all += link[1] + "\n";
    }
    return all;
}

void fill(string volume, object before)
{
    records = ({ nil, volume });
    earlier = before;
}

static void keep(string record)
{
    object volume;

    records = ({ records, record });
    if (++count % RECORDS_IN_A_VOLUME == 0) {
        volume = clone_object(find_object("/journal"));
        volume->fill(text(), earlier);
        earlier = volume;
        records = nil;
    }
}

void keep_later(string record)
{
    call_out("keep", 0, record);
}

/* Returns the journal with the records before these. */
object print_journal()
{
    DRIVER->print(text());
    return earlier;
}
