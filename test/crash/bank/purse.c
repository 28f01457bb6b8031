/* Holds money, as a clone or as a light-weight object. */

private
int amount;

void put(int money)
{
    amount = money;
}
int query()
{
    return amount;
}
