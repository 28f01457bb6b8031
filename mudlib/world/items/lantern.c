/* An item with a state of its own, and verbs that change it. */

inherit ITEM;

private int lit;

string query_name()
{
    return "a brass lantern";
}

string query_description()
{
    return lit ? "It burns steadily. You could douse it." : "It is dark. You could light it.";
}

/* Returns the reply, or nil to let another thing try the verb. */
private string set_lit(object player, string words, int on, string verb)
{
    if (words != "lantern" && words != "brass lantern") {
        return nil;
    }
    if (lit == on) {
        return lit ? "It is already burning." : "It is already dark.";
    }
    lit = on;
    player->act(verb + "s " + query_name() + ".");
    return "You " + verb + " the lantern.";
}

string do_light(object player, string words)
{
    return set_lit(player, words, 1, "light");
}

string do_douse(object player, string words)
{
    return set_lit(player, words, 0, "douse");
}
