from shipping import postage


def test_a_light_parcel():
    assert postage(200, 1000) == 450


def test_each_started_kilo_counts():
    assert postage(2001, 1000) == 750


def test_large_orders_ship_free():
    assert postage(9000, 5000) == 0
