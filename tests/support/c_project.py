"""A small C library and its test program, for each build system to build."""

SHOP = """
    #define BULK 10
    int total(int price, int quantity)
    {
        if (quantity >= BULK)
            return price * quantity *
                   90 / 100;
        return price * quantity;
    }
    int unused(int price)
    {
        return price + 1;
    }
"""
CHECK = """
    #include <stdio.h>
    #include <stdlib.h>
    int total(int, int);
    int main(int argc, char **argv)
    {
        printf("got %d\\n", total(100, atoi(argv[1])));
        return argc != 3 || total(100, atoi(argv[1])) != atoi(argv[2]);
    }
"""


def assert_three_verdicts(repo):
    """Gives the records of the harmless edit and of the bug."""
    good = repo.gate(repo.edit("shop.c", "price * quantity;", "quantity * price;"))
    assert good.verdict == "MERGE", good
    bad = repo.gate(repo.edit("shop.c", "price * quantity;", "price + quantity;"))
    assert (bad.verdict, bad.codes) == ("REJECT", {"regression"}), bad
    idle = repo.gate(repo.edit("shop.c", "price + 1", "price + 2"))
    assert (idle.verdict, idle.codes) == ("REVIEW", {"untested"}), idle
    return good, bad
