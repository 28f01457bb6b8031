/* The least that an item can be. */

inherit ITEM;

string query_name()
{
    return "a white pebble";
}

string query_description()
{
    return "It is smooth, and just the size for a pocket.";
}
