/* Keeps records until the end. Printing them at once would put all commits under the console's lock. */

private mixed *records; /* ({ the earlier ones, the last }) */

static void keep(string record)
{
    records = ({ records, record });
}

void keep_later(string record)
{
    call_out("keep", 0, record);
}

void print_journal()
{
    mixed *link;
    string text;

    for (link = records, text = ""; link; link = link[0]) {
        text += "\n" + link[1];
        if (strlen(text) > 60000 || !link[0]) {
            DRIVER->print(text[1 ..]);
            text = "";
        }
    }
}
