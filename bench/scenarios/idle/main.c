/* Waits for a callout that is an hour away. */

void launch()
{
    call_out("later", 3600);
    DRIVER->print("Idle: 0");
}
