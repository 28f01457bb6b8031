/* Functions on text. Strings are bytes that hold UTF-8; only a to z change case. */

#define LINE_WIDTH  78
#define REPLACEMENT "\xef\xbf\xbd" /* U+FFFD */

static string trim(string text)
{
    int first, last;

    last = strlen(text) - 1;
    while (first <= last && (text[first] == ' ' || text[first] == '\t')) {
        first++;
    }
    while (last > first && (text[last] == ' ' || text[last] == '\t')) {
        last--;
    }
    return text[first .. last];
}

/* ({ the first word, the rest }), either of which may be "". */
static string *first_word(string text)
{
    int i;

    text = trim(text);
    while (i < strlen(text) && text[i] != ' ' && text[i] != '\t') {
        i++;
    }
    return ({ text[.. i - 1], trim(text[i ..]) });
}

static string lower_case(string text)
{
    int i;

    for (i = 0; i < strlen(text); i++) {
        if (text[i] >= 'A' && text[i] <= 'Z') {
            text[i] += 'a' - 'A';
        }
    }
    return text;
}

static string capitalize(string text)
{
    if (text != "" && text[0] >= 'a' && text[0] <= 'z') {
        text[0] -= 'a' - 'A';
    }
    return text;
}

/* Adds at least one space. */
static string pad(string text, int width)
{
    do {
        text += " ";
    } while (strlen(text) < width);
    return text;
}

/* "a", "a and b", "a, b and c" */
static string join_words(string *words)
{
    int last;

    last = sizeof(words) - 1;
    if (last < 1) {
        return implode(words, "");
    }
    return implode(words[.. last - 1], ", ") + " and " + words[last];
}

/* Breaks long lines at spaces. */
static string wrap(string text)
{
    string wrapped;
    int i, start, space;

    wrapped = "";
    for (i = 0; i < strlen(text); i++) {
        if (text[i] == ' ') {
            space = i;
        }
        if (text[i] == '\n') {
            wrapped += text[start .. i];
            start = i + 1;
        } else if (i - start >= LINE_WIDTH && space > start) {
            wrapped += text[start .. space - 1] + "\n";
            start = space + 1;
        }
    }
    return wrapped + text[start ..];
}

/* Cuts text that is longer than `limit` bytes, between two characters, and says so. */
static string shorten(string text, int limit)
{
    int end;

    if (strlen(text) <= limit) {
        return text;
    }
    end = limit;
    while (end > 0 && end > limit - 3 && (text[end] & 0xc0) == 0x80) {
        end--;
    }
    return text[.. end - 1] + " [cut at " + limit + " bytes]\n";
}

/* The length of the UTF-8 character at `start`, or 0 if the bytes there are not one. */
private int character_length(string text, int start)
{
    int lead, length, code, i;

    lead = text[start];
    if (lead < 0x80) {
        return 1;
    }
    length = (lead >= 0xf0) ? 4 : (lead >= 0xe0) ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || start + length > strlen(text)) {
        return 0;
    }
    code = lead & (0x7f >> length);
    for (i = start + 1; i < start + length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = (code << 6) | (text[i] & 0x3f);
    }
    if ((length == 3 && (code < 0x800 || (code >= 0xd800 && code <= 0xdfff))) ||
        (length == 4 && (code < 0x10000 || code > 0x10ffff))) {
        return 0;
    }
    return length;
}

static int is_utf8(string text)
{
    int i, length;

    for (i = 0; i < strlen(text); i += length) {
        length = (text[i] < 0x80) ? 1 : character_length(text, i);
        if (length == 0) {
            return 0;
        }
    }
    return 1;
}

/*
 * Text that a terminal shows and does not obey. Carriage returns go. Other control characters, but
 * for newline and tab, and bytes that are not UTF-8 become the replacement character.
 */
static string printable(string text)
{
    string clean;
    int i, size, start, byte, length;

    clean = "";
    size = strlen(text);
    while (i < size) {
        byte = text[i];
        if ((byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t') {
            i++;
            continue;
        }
        length = character_length(text, i);
        if (length < 2 || (byte == 0xc2 && text[i + 1] < 0xa0)) {
            clean += text[start .. i - 1] + ((byte == '\r') ? "" : REPLACEMENT);
            start = i + (length ? length : 1);
        }
        i += length ? length : 1;
    }
    return (start == 0) ? text : clean + text[start ..];
}
