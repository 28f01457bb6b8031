/* A worker that is cloned and destructed, so its records go elsewhere. */

inherit "/worker";

static void keep(string text)
{
    "/journal"->keep_later(text);
}
