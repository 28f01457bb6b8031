/* Found at the inn. */

inherit ITEM;

string query_name()
{
    return "a pewter mug";
}

string query_description()
{
    return "It is dented, and sadly empty.";
}
