/* The input is a format, a zero byte and a text. What is matched must be a part of the text. */

string fault;

private
int contains(string text, string part)
{
    string *pieces;

    pieces = explode(text, part);
    return sizeof(pieces) != 1 || pieces[0] != text;
}

void feed(string input)
{
    string format, text;
    mixed *matches;
    int i, count;
    float f;

    fault = nil;
    if (sscanf(input, "%s\0%s", format, text) != 2) {
        return;
    }
    catch (sscanf(text, format));
    catch (sscanf(text, format, i, f));
    matches = allocate(12);
    count = sscanf(text, format, matches...);
    for (i = 0; i < sizeof(matches); i++) {
        if (matches[i] != nil && i >= count) {
            fault = "more is assigned than matched";
        } else if (typeof(matches[i]) == typeof("") &&matches[i] != "" &&
                   !contains(text, matches[i])) {
            fault = "a match is not in the text";
        }
    }
}

string check()
{
    return fault;
}
