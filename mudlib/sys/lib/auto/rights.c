/* Who is calling, and refusing them. Part of the auto object. */

static void deny(string action)
{
    error("Permission denied: " + action);
}

private string own_domain()
{
    /* An object runs on after it has destructed itself, but without a name. */
    if (!this_object()) {
        deny("the calling object is destructed");
    }
    return domain_of(object_name(this_object()));
}

/* Opens each public function under /sys that is not meant for builders. */
static void require_system_caller()
{
    if (!previous_object() || !starts_with(object_name(previous_object()), SYSTEM)) {
        deny("only the system may call this function");
    }
}

/* For the public functions that the auto object itself calls, on behalf of any object. */
static void require_system_program()
{
    if (!previous_program(1) || !starts_with(previous_program(1), SYSTEM)) {
        deny("only the system may call this function");
    }
}
