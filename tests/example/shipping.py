"""What a parcel costs to send, in cents."""

FREE_FROM = 5000


def postage(grams, order_value):
    if order_value >= FREE_FROM:
        return 0
    started_kilos = (grams + 999) // 1000
    return 300 + 150 * started_kilos
