static void check(int holds, string what)
{
    if (!holds) {
        BANK->print("WRONG " + what + " in " + object_name(this_object()));
    }
}
